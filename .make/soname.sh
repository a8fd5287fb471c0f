#!/bin/sh
# soname.sh OBJDUMP LINKER...: prints the soname of the first shared library that the command links,
# as a C string that is quoted for the shell.
set -eu
objdump=$1
shift
probe=$(mktemp)
trap 'rm -f "$probe"' EXIT
"$@" -shared -nostdlib -o "$probe" 2>/dev/null
"$objdump" -p "$probe" | awk '$1 == "NEEDED" { print "\\\"" $2 "\\\""; exit }'
