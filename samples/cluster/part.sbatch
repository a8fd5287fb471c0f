#!/bin/sh
#SBATCH --job-name=imgpre
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
#SBATCH --output=imgpre-%A_%a.log
#
# One task of the array that slurm.sh submits. Arguments: N OUTPUT COMMAND...
set -u

count=$1
output=$2
shift 2

# Not --part auto: when one task is submitted again, the array no longer has N of them.
"${IMGPRE:-imgpre}" "$@" --part "$SLURM_ARRAY_TASK_ID/$count" --jobs "$SLURM_CPUS_PER_TASK" \
    --resume -o "$output"
status=$?

# With status 3 the part is complete, less the bad files that its manifest lists.
[ "$status" -eq 3 ] || exit "$status"
