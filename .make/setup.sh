#!/bin/sh
# setup.sh GOAL...: installs the system packages that these make goals need and this machine lacks.
# The names for dnf and Homebrew are untested.
set -eu

goals=${*:-all}
required=
optional=
has_services=false

manager=
for candidate in brew dnf apt-get; do
    if command -v $candidate > /dev/null; then manager=$candidate; fi
done

# Each probe tries the thing itself, so it counts however it was installed.
program() {
    for name; do
        PATH=$PATH:/usr/sbin:/sbin command -v "$name" || return 1
    done
}

library() {
    ${PKG_CONFIG:-pkg-config} --exists "$@"
}

header() {
    ${CC:-cc} -E -include "$1" -x c /dev/null
}

links() {
    output=$(mktemp)
    result=0
    printf '#include <stdio.h>\nint main(void) { return 0; }\n' |
        "$@" -x c - -o "$output" || result=1
    rm -f "$output"
    return $result
}

python_modules() {
    for python in ${PYTHON:-python3 /usr/bin/python3}; do
        if $python -c "import $1"; then return 0; fi
    done
    return 1
}

# missing APT DNF BREW PROBE...: prints the packages for this system, if the probe fails.
missing() {
    case $manager in
    dnf) packages=$2 ;;
    brew) packages=$3 ;;
    *) packages=$1 ;;
    esac
    shift 3
    "$@" > /dev/null 2>&1 || echo "${packages:+ $packages}"
}

need() {
    required=$required$(missing "$@")
}

# For what imgpre can do without, and for names that only some releases have.
want() {
    optional=$optional$(missing "$@")
}

for_goal() {
    for name; do
        case " $goals " in *" $name "*) return 0 ;; esac
    done
    return 1
}

list_for_building() {
    # shellcheck disable=SC2086 # CC may hold arguments
    need "gcc libc6-dev" gcc gcc links ${CC:-cc}
    need binutils binutils binutils program ar objcopy
    need diffutils diffutils diffutils program cmp
    need pkg-config pkgconf-pkg-config pkgconf program "${PKG_CONFIG:-pkg-config}"
    need libjpeg-dev libjpeg-turbo-devel jpeg-turbo library libjpeg
    need libpng-dev libpng-devel libpng library libpng
    need zlib1g-dev zlib-devel zlib library zlib
    need libcjson-dev cjson-devel cjson library libcjson
    want libisal-dev isa-l-devel isa-l library libisal
    want libwebp-dev libwebp-devel webp library libwebp libwebpmux libwebpdemux
    want libtiff-dev libtiff-devel libtiff library libtiff-4
    want libgif-dev giflib-devel giflib header gif_lib.h
    want libavif-dev libavif-devel libavif library libavif
    want libheif-dev libheif-devel libheif library libheif
    want libjxl-dev libjxl-devel jpeg-xl library libjxl
    want liblcms2-dev lcms2-devel little-cms2 library lcms2
    want libarchive-dev libarchive-devel libarchive library libarchive
    want libkissfft-dev kiss-fft-devel kissfft library kissfft-float
    want libutf8proc-dev utf8proc-devel utf8proc library libutf8proc
    want libyajl-dev yajl-devel yajl library yajl
    want libexpat1-dev expat-devel expat library expat
}

list_for_testing() {
    if for_goal test sanitize sanitize-threads fuzz test-cluster test-install test-release; then
        need "python3-pytest python3-numpy python3-pil" \
            "python3-pytest python3-numpy python3-pillow" "pytest numpy pillow" \
            python_modules "pytest, numpy, PIL"
    fi
    if for_goal test sanitize sanitize-threads lint test-release; then
        need libcmocka-dev libcmocka-devel cmocka library cmocka
    fi
    if for_goal test; then
        want tesseract-ocr tesseract tesseract program tesseract
    fi
    if for_goal test test-tensorflow tensorflow-ops; then
        need g++ gcc-c++ gcc program c++
    fi
    if for_goal sanitize; then
        need "" "libasan libubsan" "" links cc -fsanitize=address,undefined
    fi
    if for_goal sanitize-threads; then
        need "" libtsan "" links cc -fsanitize=thread
    fi
    if for_goal ci; then # these only save time
        want ccache ccache ccache program ccache
        want python3-pytest-xdist python3-pytest-xdist "" python_modules xdist
    fi
    if for_goal test-arm lint; then
        need libc6-dev-arm64-cross "" "" test -f /usr/aarch64-linux-gnu/include/stdio.h
    fi
    if for_goal test-arm; then
        need gcc-aarch64-linux-gnu gcc-aarch64-linux-gnu "" program aarch64-linux-gnu-gcc
        need qemu-user qemu-user "" program qemu-aarch64
    fi
    if for_goal test-cluster; then
        has_services=true
        need "slurmctld slurmd slurm-client" "slurm slurm-slurmctld slurm-slurmd" "" \
            program slurmctld slurmd sbatch
        need munge munge "" program munged
        need openmpi-bin openmpi open-mpi program mpirun
        need parallel parallel parallel program parallel
    fi
    if for_goal bench; then
        need imagemagick ImageMagick imagemagick program mogrify
        need libvips-tools vips-tools vips program vips vipsthumbnail
    fi
}

list_for_maintaining() {
    if for_goal lint fuzz test-install; then
        need clang clang llvm program clang
    fi
    if for_goal fuzz; then
        # Before Debian 12 and Ubuntu 23.04, this is part of clang.
        want libclang-rt-dev compiler-rt "" links clang -fsanitize=address
    fi
    if for_goal lint format; then
        need clang-format clang-tools-extra clang-format program clang-format
    fi
    if for_goal lint; then
        need clang-tidy clang-tools-extra llvm program clang-tidy
        need shellcheck ShellCheck shellcheck program shellcheck
        need mandoc mandoc mandoc program mandoc
    fi
    if for_goal wheel; then
        need python3 python3 python program python3
    fi
    if for_goal test-install; then
        need python3-pip python3-pip python python_modules pip
    fi
    if for_goal deb test-install; then
        need dpkg-dev dpkg-dev dpkg program dpkg-shlibdeps
    fi
    if for_goal dist test-install test-bare test-release && [ -e .git ]; then
        need git git git program git
    fi
    if for_goal test-bare; then
        need debootstrap debootstrap "" program debootstrap
    fi
}

is_root() {
    [ "$(id -u)" = 0 ]
}

can_install() {
    [ -n "$manager" ] && { [ "$manager" = brew ] || is_root || command -v sudo > /dev/null; }
}

as_root() {
    if is_root; then "$@"; else sudo "$@"; fi
}

# Debian's packages start their daemons unless this script forbids it.
forbid_services() {
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'as_root rm -f $policy' EXIT
        trap 'exit 1' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy > /dev/null
        as_root chmod 755 $policy
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" < /dev/null
}

install_with_apt() {
    # One source that is out of reach need not stop us: the install says if it matters.
    apt_get update || true
    for package in $optional; do
        if apt-get install --simulate "$package" > /dev/null 2>&1; then
            required="$required $package"
        else
            echo "note: apt has no $package here; going on without it"
        fi
    done
    [ -n "$required" ] || return 0
    if $has_services; then forbid_services; fi
    # shellcheck disable=SC2086 # a list
    apt_get install --yes --no-install-recommends --no-upgrade --no-remove $required
}

# install_with COMMAND...
install_with() {
    # shellcheck disable=SC2086 # a list
    [ -z "$required" ] || "$@" $required
    for package in $optional; do
        "$@" "$package" || echo "note: going on without $package"
    done
}

list_for_building
list_for_testing
list_for_maintaining
[ -n "$required$optional" ] || exit 0

if ! can_install; then
    [ -z "$optional" ] || echo "note: going on without$optional"
    [ -n "$required" ] || exit 0
    echo "Installing takes apt or dnf, as root or through sudo, or Homebrew." >&2
    echo "Have these packages, or this system's equivalents, installed:$required" >&2
    exit 1
fi

echo "Installing with $manager:$required$optional"
case $manager in
apt-get) install_with_apt ;;
dnf) install_with as_root dnf install --assumeyes --setopt=install_weak_deps=False ;;
brew) install_with brew install ;;
esac
