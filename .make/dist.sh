#!/bin/sh
# dist.sh NAME.tar.gz: packs the sources. The same files and SOURCE_DATE_EPOCH give the same bytes.
set -eu
tarball=$1
list=$(mktemp)
trap 'rm -f "$list" "$tarball.part"' EXIT

if [ -e .git ]; then
    git ls-files -z > "$list"
else
    find Makefile README.md include man samples src tests .ci .make .clang-* .gitignore .ruff.toml \
        -name __pycache__ -prune -o ! -type d -print0 > "$list"
fi
LC_ALL=C sort -z -o "$list" "$list"

tar --create --file="$tarball.part" --use-compress-program='gzip -9n' --format=ustar \
    --transform="s,^,$(basename "$tarball" .tar.gz)/,S" --mtime="@$SOURCE_DATE_EPOCH" \
    --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX --null --files-from="$list"
mv "$tarball.part" "$tarball"
