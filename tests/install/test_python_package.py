"""Installs the Python package from a wheel and from a git URL, and uses it without the source."""

import os
import shutil
import sys
import zipfile

import numpy as np
import pytest

from install.test_install import PHOTOS, VERSION, call, imagenet_by_pillow, unpack
from support import ROOT

# Compiled as the build that runs these tests was, a compiler's cache has every object.
SETTINGS = ["CC", "CFLAGS", "CCACHE_NOHASHDIR", "CCACHE_SLOPPINESS"]
AS_OUR_BUILD = {name: os.environ[name] for name in SETTINGS if name in os.environ}
USE = """
import imgpre, numpy, sys
numpy.save("x.npy", imgpre.Chain("tensorize --preset imagenet")(sys.argv[1]))
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "libimgpre" in line}
print(imgpre.__version__, *loaded)
"""


def pip_install(folder, what):
    """Into a new environment that sees the system's NumPy, and fetches nothing."""
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder / "env")
    python = folder / "env/bin/python"
    call(python, "-m", "pip", "install", "--no-index", "--no-cache-dir", what, **AS_OUR_BUILD)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call("make", "-s", "dist", f"BUILD={folder}", cwd=ROOT)
    source = unpack(next(folder.glob("*.tar.gz")), folder)
    call("make", "-s", f"-j{os.cpu_count()}", "wheel", cwd=source, **AS_OUR_BUILD)
    (made,) = source.glob("build/*.whl")
    moved = made.rename(folder / made.name)
    shutil.rmtree(source)
    return moved


def assert_works(python, folder):
    photo = PHOTOS / "day/1.jpg"
    version, library = call(python, "-c", USE, photo, cwd=folder).stdout.decode().split()
    assert version == VERSION
    assert library.startswith(f"{folder}/env/")
    np.testing.assert_array_equal(np.load(folder / "x.npy"), imagenet_by_pillow(photo))

    call(python, "-m", "pip", "uninstall", "--yes", "imgpre")
    assert not list((folder / "env").rglob("*imgpre*"))


def test_the_wheel(wheel, tmp_path):
    assert_works(pip_install(tmp_path, wheel), tmp_path)


def test_a_git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    assert_works(pip_install(tmp_path, f"git+{ROOT.as_uri()}#subdirectory=src/python"), tmp_path)


def test_the_wheel_is_typed_and_links_only_what_the_manual_names(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        assert "imgpre/py.typed" in archive.namelist()
        library = archive.extract("imgpre/libimgpre.so.1", tmp_path)
    lines = call("objdump", "-p", library).stdout.decode().splitlines()
    needed = {line.split()[1].split(".")[0] for line in lines if "NEEDED" in line}
    of_libc = {name for name in needed if name.startswith(("ld-", "libdl", "libpthread"))}
    assert needed - of_libc == {"libc", "libm", "libjpeg", "libpng16", "libz", "libcjson"}
