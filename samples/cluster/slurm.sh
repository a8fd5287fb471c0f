#!/bin/sh
# Submits a job array with one task a part, and a merge that waits for all of them.
# PARTS=7,20-22 submits only those parts again.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: [PARTS=LIST] $0 N OUTPUT tensorize [OPTION]... INPUT..." >&2
    exit 2
fi
here=$(dirname "$0")
count=$1
output=$2

# On a federation, --parsable prints "ID;CLUSTER".
array=$(sbatch --parsable --array="${PARTS:-0-$((count - 1))}" "$here/part.sbatch" "$@")
array=${array%%;*}
merge=$(sbatch --parsable --dependency="afterok:$array" --kill-on-invalid-dep=yes \
    "$here/merge.sbatch" "$count" "$output")
echo "parts: job $array; merge: job ${merge%%;*}"
