#!/bin/sh
#SBATCH --job-name=imgpre-merge
#SBATCH --time=2:00:00
#SBATCH --output=imgpre-merge-%j.log
#
# Joins the parts; the other scripts run it without Slurm. Arguments: N OUTPUT
set -eu

# The pattern leaves out the parts of an earlier run with another N.
count=$(printf %05d "$1")
output=$2
exec "${IMGPRE:-imgpre}" merge "${output%.*}".part-?????-of-"$count.${output##*.}" -o "$output"
