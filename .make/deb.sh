#!/bin/sh
# deb.sh FOLDER VERSION: packs what is installed in FOLDER/debian/imgpre, and puts it beside FOLDER.
set -eu
umask 022
readme=$PWD/README.md
cd "$1"
version=$2
root=debian/imgpre
major=${version%%.*}
: "${MAINTAINER:=imgpre maintainers <maintainers@users.noreply.imgpre.example>}"

set -- "$root"/usr/lib/*/"libimgpre.so.$version"
library=$1
strip --strip-unneeded "$root/usr/bin/imgpre" "$library"
strip --strip-debug --enable-deterministic-archives "$root"/usr/lib/*/libimgpre.a
chmod 644 "$library"
install -D -m 644 "$readme" "$root/usr/share/doc/imgpre/README.md"
gzip -9n "$root"/usr/share/man/man?/*

size=$(du -sk --apparent-size "$root" | cut -f1)
mkdir "$root/DEBIAN"
(cd "$root" && find usr -type f | LC_ALL=C sort | xargs md5sum > DEBIAN/md5sums)
echo "libimgpre $major imgpre (>= $version)" > "$root/DEBIAN/shlibs"
echo "activate-noawait ldconfig" > "$root/DEBIAN/triggers"

# dpkg-shlibdeps finds the packages of the libraries that were linked, but only in a source tree.
# FOLDER/loaded.so stands in for those that are loaded at first use.
echo "Source: imgpre" > debian/control
depends=$(dpkg-shlibdeps -O --warnings=0 "$root/usr/bin/imgpre" "$library" loaded.so)

cat > "$root/DEBIAN/control" << END
Package: imgpre
Version: $version
Architecture: $(dpkg-architecture -qDEB_HOST_ARCH)
Maintainer: $MAINTAINER
Installed-Size: $size
Depends: ${depends#shlibs:Depends=}
Section: graphics
Priority: optional
Description: turn folders of images into cleaned images and tensors
 imgpre resizes, crops, filters and normalises images, and writes them as image
 files or as NCHW tensors for training and inference.
 .
 This package holds the command, the C library and its headers.
END
dpkg-deb --root-owner-group --build "$root" ..
