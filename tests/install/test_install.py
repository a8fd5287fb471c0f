"""Installs from the tarball, the package and a clone, and uses each without its build tree."""

import io
import os
import re
import shutil
import subprocess
import tarfile

import numpy as np
import pytest
from PIL import Image

from support import ROOT

PHOTOS = ROOT / "samples/images/photos"
VERSION = re.search(r'IMGPRE_VERSION "(.*)"', (ROOT / "include/imgpre.h").read_text())[1]
NAME = f"imgpre-{VERSION}"
OPTIONAL = "libisal libwebp libtiff-4 libarchive kissfft-float libutf8proc yajl expat"
OPTIONAL += " libgif libavif libheif libjxl lcms2"
MAIN_JOB = ["tensorize", "--preset", "imagenet"]

# Nothing of the make that runs these tests, or of its settings, reaches the builds here.
ENV = {"PATH": os.environ["PATH"], "HOME": os.environ.get("HOME", "/"), "LC_ALL": "C"}
ENV |= {name: os.environ[name] for name in ["CCACHE_DIR", "XDG_CACHE_HOME"] if name in os.environ}


def call(*command, cwd=None, status=0, **env):
    result = subprocess.run(command, cwd=cwd, env=ENV | env, capture_output=True, check=False)
    assert result.returncode == status, (result.stdout + result.stderr).decode(errors="replace")
    return result


def words(*command, **options):
    return call(*command, **options).stdout.decode().split()


def make(source, *arguments):
    call("make", "-s", f"-j{os.cpu_count()}", "LDCONFIG=true", *arguments, cwd=source)


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
    return {str(path.relative_to(folder)): path.lstat().st_mtime_ns for path in paths}


def unpack(tarball, folder):
    call("tar", "-xf", tarball, cwd=folder)
    return folder / NAME


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    make(ROOT, "dist", f"BUILD={folder}")
    return folder / f"{NAME}.tar.gz"


@pytest.fixture(scope="module")
def built(tarball, tmp_path_factory):
    """A folder with the tarball installed in prefix/, the package, and no build tree any more."""
    folder = tmp_path_factory.mktemp("tarball")
    source = unpack(tarball, folder)
    settings = ["CFLAGS=-O0 -DUNUSED='a #b'", "LDFLAGS=-Wl,-rpath,'$$ORIGIN'"]
    make(source, *settings)

    as_built = files_in(source)
    make(source, "install", f"PREFIX={folder}/prefix")
    assert files_in(source) == as_built, "installing must not build again"

    make(source, "deb", *settings)
    (package,) = source.glob("build/*.deb")
    package.rename(folder / "imgpre.deb")
    shutil.rmtree(source)
    return folder


@pytest.fixture(scope="module")
def from_tarball(built):
    return built / "prefix"


def dpkg(root, *arguments):
    """dpkg with a database of its own, which knows nothing of the dependencies."""
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    options = [f"--root={root}", f"--log={root}/log", "--force-depends,not-root,bad-path"]
    call("dpkg", *options, *arguments)


@pytest.fixture(scope="module")
def from_package(built):
    dpkg(built / "root", "--install", built / "imgpre.deb")
    return built / "root/usr"


@pytest.fixture(scope="module")
def from_clone(tmp_path_factory):
    """With clang and link-time optimisation, staged and with folders of its own."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    call("git", "clone", "--quiet", ROOT.as_uri(), folder / "source")
    places = [f"DESTDIR={folder}/a stage", f"PREFIX={folder}/opt", f"LIBDIR={folder}/opt/lib64"]
    make(folder / "source", "install", "CC=clang", "CFLAGS=-O0 -flto", *places)
    shutil.rmtree(folder / "source")
    assert not (folder / "opt").exists()
    return (folder / "a stage" / folder.relative_to("/") / "opt").rename(folder / "opt")


@pytest.fixture(scope="module")
def minimal(tarball, tmp_path_factory):
    """Only the required libraries, with gcc's link-time optimisation."""
    folder = tmp_path_factory.mktemp("minimal")
    source = unpack(tarball, folder)
    make(source, "CC=gcc", "CFLAGS=-O0 -flto=auto", f"WITHOUT={OPTIONAL}")
    make(source, "install", f"PREFIX={folder}/prefix")
    shutil.rmtree(source)
    return folder / "prefix"


@pytest.fixture(scope="module", params=["from_tarball", "from_package", "from_clone", "minimal"])
def route(request):
    return request.param


@pytest.fixture
def prefix(route, request):
    return request.getfixturevalue(route)


def imagenet_by_pillow(path):
    image = Image.open(path).convert("RGB")
    width, height = (int(256 * side / min(image.size)) for side in image.size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    image = image.resize((width, height), Image.BILINEAR).crop((left, top, left + 224, top + 224))
    mean, std = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
    return ((np.asarray(image, np.float32) / 255 - mean) / std).transpose(2, 0, 1)


def test_the_main_job(prefix, tmp_path):
    call(prefix / "bin/imgpre", *MAIN_JOB, "--labels", "dirs", PHOTOS, "-o", tmp_path / "val.npy")
    expected = [imagenet_by_pillow(path) for path in sorted(PHOTOS.glob("*/*.jpg"))]
    np.testing.assert_array_equal(np.load(tmp_path / "val.npy"), expected)


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_the_c_example(prefix, route, is_static, tmp_path):
    (pc_file,) = prefix.rglob("imgpre.pc")
    libdir = pc_file.parent.parent
    query = ["pkg-config", "--cflags", "--libs", pc_file, *["--static"] * is_static]
    if route == "from_package":
        query.append(f"--define-variable=prefix={prefix}")
    flags = ["-l:libimgpre.a" if is_static and f == "-limgpre" else f for f in words(*query)]

    program, photo = tmp_path / "chain", PHOTOS / "day/1.jpg"
    compiler = "clang" if route == "from_clone" else "cc"
    call(compiler, ROOT / "samples/c/chain.c", *flags, "-fno-lto", "-o", program)
    assert ("libimgpre.so.1" in words("objdump", "-p", program)) != is_static
    result = call(program, " ".join(MAIN_JOB), photo, LD_LIBRARY_PATH=str(libdir))
    assert result.stdout == imagenet_by_pillow(photo).tobytes()


def test_the_static_library_hides_its_internal_names(prefix):
    (library,) = prefix.rglob("libimgpre.a")
    listing = call("nm", "--defined-only", "--extern-only", library).stdout.decode()
    names = re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE)
    assert "imgpre_run" in names
    assert [name for name in names if not name.startswith("imgpre_")] == []


def test_what_is_installed(from_tarball):
    assert set(files_in(from_tarball)) == {
        "bin/imgpre",
        "include/imgpre.h",
        "include/imgpre_loader.h",
        "include/imgpre_tensor.h",
        "lib/libimgpre.a",
        "lib/libimgpre.so",
        "lib/libimgpre.so.1",
        f"lib/libimgpre.so.{VERSION}",
        "lib/pkgconfig/imgpre.pc",
        "share/bash-completion/completions/imgpre",
        "share/fish/vendor_completions.d/imgpre.fish",
        "share/zsh/site-functions/_imgpre",
        *(f"share/man/man{page.suffix[1:]}/{page.name}" for page in ROOT.glob("man/*.[1-9]")),
    }
    assert "$ORIGIN" in words("objdump", "-p", from_tarball / "bin/imgpre"), "LDFLAGS"


def test_uninstall_removes_all_of_ours_and_nothing_else(from_tarball, tarball, tmp_path):
    source = unpack(tarball, tmp_path)
    prefix = shutil.copytree(from_tarball, tmp_path / "a stage/usr/local", symlinks=True)
    (prefix / "lib/libimgpre-other.so").touch()
    make(source, "uninstall", f"DESTDIR={tmp_path}/a stage")
    assert set(files_in(prefix)) == {"lib/libimgpre-other.so"}
    assert not (source / "build").exists()


def test_removing_the_package_leaves_nothing(built, tmp_path):
    dpkg(tmp_path, "--install", built / "imgpre.deb")
    assert (tmp_path / "usr/share/man/man1/imgpre.1.gz").exists()
    dpkg(tmp_path, "--purge", "imgpre")
    assert files_in(tmp_path / "usr") == {}


def test_the_package_depends_on_each_library_that_it_loads(built, from_package):
    depends = words("dpkg-deb", "--field", built / "imgpre.deb", "Depends")
    program = (from_package / "bin/imgpre").read_bytes().decode("latin-1")
    needed = re.findall(r"\0(lib[\w-]+\.so\.[\d.]+)(?=\0)", program)
    assert {"libjpeg", "libtiff"} <= {name.split(".")[0] for name in needed}
    for name in needed:
        owners = {word.split(":")[0] for word in words("dpkg", "--search", f"*/{name}")}
        assert owners & {word.rstrip(",") for word in depends}, name


def test_the_tarball_makes_itself_again_without_git(tarball, tmp_path):
    source = unpack(tarball, tmp_path)
    (source / "src/README.md").touch()
    (source / "man/imgpre.1").chmod(0o600)
    make(source, "dist")
    assert (source / "build" / tarball.name).read_bytes() == tarball.read_bytes()


def test_make_names_what_is_missing(tmp_path):
    result = call("make", f"BUILD={tmp_path}", cwd=ROOT, status=2, PKG_CONFIG_LIBDIR="/none")
    assert b"lacks: libjpeg libpng zlib libcjson.\n'make setup'" in result.stderr


@pytest.mark.parametrize(
    ("command", "library"),
    [
        ("convert a.webp -o b.png", "libwebp"),
        ("convert a.png -o b.webp", "libwebp"),
        ("convert a.tiff -o b.png", "libtiff"),
        ("convert a.png -o b.tiff", "libtiff"),
        ("convert a.gif -o b.png", "giflib"),
        ("convert a.png -o b.avif", "libavif"),
        ("convert --srgb a.png -o b.png", "lcms2"),
        ("convert a.tar -o b/", "libarchive"),
        ("deconvolve --method wiener --psf gauss:1 a.png -o b.png", "KISS FFT"),
    ],
)
def test_the_minimal_build_names_the_library_that_it_lacks(minimal, command, library, tmp_path):
    for name in ["a.png", "a.webp", "a.tiff", "a.gif"]:
        Image.new("RGB", (16, 16)).save(tmp_path / name)
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(tmp_path / "a.png", "a.png")
    result = subprocess.run(
        [minimal / "bin/imgpre", *command.split()], cwd=tmp_path, capture_output=True, check=False
    )
    assert result.returncode in (1, 2, 3)
    assert library in result.stderr.decode()
    assert not list(tmp_path.glob("b.*"))


def test_the_minimal_build_reads_and_writes_png_through_zlib(minimal):
    page = ROOT / "samples/images/scans/1.png"
    written = call(minimal / "bin/imgpre", "flip", "--vertical", page, "-f", "png").stdout
    np.testing.assert_array_equal(Image.open(io.BytesIO(written)), np.flipud(Image.open(page)))
