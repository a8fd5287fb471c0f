#!/bin/sh
# bare-run.sh SYSTEM SOURCE COMMAND...: runs a command in the source tarball's folder, inside a
# fresh copy of the system that bare-system.sh packed.
set -eu
system=$1
source=$2
shift 2

root=$(mktemp -d "${TMPDIR:-/var/tmp}/imgpre-bare.XXXXXX")
trap 'rm -rf --one-file-system "$root"' EXIT
trap 'exit 1' HUP INT TERM

tar -C "$root" -xf "$system"
mkdir "$root/imgpre"
tar -C "$root/imgpre" --strip-components=1 -xf "$source"

# It reaches the mirror the way this machine does.
cp --remove-destination /etc/resolv.conf /etc/hosts "$root/etc/"
apt-config dump Acquire | grep -v IndexTargets > "$root/etc/apt/apt.conf.d/99host"

# The mounts and the processes exist only in these namespaces, and go with them.
# shellcheck disable=SC2016 # the inner shell expands these
unshare --mount --pid --fork --kill-child chroot "$root" /usr/bin/env -i HOME=/root \
    PATH=/usr/sbin:/usr/bin:/sbin:/bin ${http_proxy:+"http_proxy=$http_proxy"} sh -ec '
    mount -t proc proc /proc
    mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts
    cd /imgpre
    "$@"' sh "$@" < /dev/null
