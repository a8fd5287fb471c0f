#!/bin/sh
# conda-env.sh FOLDER LIST: makes FOLDER a conda-forge environment with the packages in LIST.
set -eu
folder=$1
list=$2

if cmp -s "$list" "$folder/packages.txt"; then
    exit 0
fi
if [ -e "$folder" ] && [ ! -d "$folder/conda-meta" ]; then
    echo "$folder exists and is not a conda environment; name another folder." >&2
    exit 1
fi

for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null; then
        echo "Installing $list from conda-forge into $folder"
        "$tool" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
            --file "$list"
        cp "$list" "$folder/packages.txt"
        exit 0
    fi
done
echo "The peers come from conda-forge: install micromamba, mamba or conda first." >&2
exit 1
