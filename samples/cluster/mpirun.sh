#!/bin/sh
# Runs one part for each MPI rank, and merges them. Running it again finishes the parts that failed.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: [MPIRUN_FLAGS=...] $0 N OUTPUT tensorize [OPTION]... INPUT..." >&2
    exit 2
fi
count=$1
output=$2
shift 2

# mpirun ends every rank once one fails, and status 3 (bad files were left out) is no failure.
# shellcheck disable=SC2016,SC2086 # each rank's shell expands its script; the flags are words
mpirun -n "$count" ${MPIRUN_FLAGS:-} sh -c '"$@" || [ $? -eq 3 ]' rank \
    "${IMGPRE:-imgpre}" "$@" --part auto --resume -o "$output"
exec sh "$(dirname "$0")/merge.sbatch" "$count" "$output"
