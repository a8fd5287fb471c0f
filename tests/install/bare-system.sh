#!/bin/sh
# bare-system.sh TAR: packs the smallest system of this machine's release, with only make added.
set -eu

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt fills in these fields
sources=$(apt-get indextargets --format '$(REPO_URI) $(COMPONENT)' \
    'Created-By: Packages' "Release: $release" | awk '!seen[$0]++')
mirror=$(echo "$sources" | awk '$2 == "main" { print $1; exit }')
if [ -z "$mirror" ]; then
    echo "apt knows no mirror of $release; run 'apt-get update' first." >&2
    exit 1
fi
components=$(echo "$sources" | awk -v mirror="$mirror" '$1 == mirror { print $2 }' | paste -sd,)

root=$(mktemp -d "${TMPDIR:-/var/tmp}/imgpre-bare.XXXXXX")
trap 'rm -rf --one-file-system "$root"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$root"

# What debootstrap mounts exists only in this namespace, and goes with it.
unshare --mount debootstrap --variant=minbase --include=make --components="$components" \
    "$release" "$root" "$mirror"

# Like a container image, it starts without package lists.
rm -rf "$root"/var/lib/apt/lists/* "$root"/var/cache/apt/archives/*.deb
tar -C "$root" -cf "$1" .
