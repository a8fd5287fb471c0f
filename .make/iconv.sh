#!/bin/sh
# iconv.sh COMPILER...: prints -liconv if the <iconv.h> that it finds is not the C library's own.
set -eu
probe=$(mktemp)
trap 'rm -f "$probe"' EXIT
printf '#include <iconv.h>\nint main(void) { return !iconv_open("", ""); }\n' |
    "$@" -x c - -o "$probe" 2> /dev/null || echo -liconv
