#!/bin/sh
# Runs the parts with GNU parallel, and merges them. Running it again finishes the parts that failed.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: $0 N OUTPUT tensorize [OPTION]... INPUT..." >&2
    exit 2
fi
count=$1
output=$2
shift 2

# parallel starts one part for each core. Status 3 (bad files were left out) is no failure.
# shellcheck disable=SC2016 # each part's shell expands its script
seq 0 $((count - 1)) | parallel --quote sh -c '"$@" || [ $? -eq 3 ]' part \
    "${IMGPRE:-imgpre}" "$@" --part "{}/$count" --jobs 1 --resume -o "$output"
exec sh "$(dirname "$0")/merge.sbatch" "$count" "$output"
