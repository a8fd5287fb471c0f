#!/bin/sh
# tidy.sh CACHE FILE FLAG...: runs clang-tidy, unless the same text has passed the same checks
# with the same flags. For each that has, the folder CACHE holds an empty file named by its hash.
set -eu
cache=$1
file=$2
shift 2

# If the file does not preprocess, clang-tidy will say why.
key=$({
    echo "$@"
    cat .clang-tidy
    ls -lL "$(command -v clang-tidy)"
    clang -E -frewrite-includes "$@" "$file" 2>&1 || echo "$$"
} | sha256sum)
passed=$cache/${key%% *}

if [ ! -e "$passed" ]; then
    echo "  TIDY  $file"
    clang-tidy --quiet "$file" -- "$@"
    mkdir -p "$cache"
    touch "$passed"
fi
