"""Optional libraries are loaded at first use, and a missing one is named."""

import re

import numpy as np
import pytest
from PIL import Image

from annotation_files import voc_text, write, write_coco
from heif_files import CODED, plain
from image_files import saved
from support import assert_same, noise, run

# What needs each library, and its name in --version.
USES = {
    "libtiff": ("convert -f tiff", "libtiff"),
    "libwebp": ("convert -f webp", "libwebp"),
    "libavif": ("convert -f avif", "libavif"),
    "liblcms2": ("convert --srgb -f bmp", "lcms2"),
    "libkissfft": ("deconvolve --psf gauss:1 -f npy", "KISS FFT"),
    "libarchive": ("convert --tar", "libarchive"),
    "libisal": ("convert -f png", "ISA-L"),
}


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(noise(40, 30)).save(tmp_path / "photo.bmp")
    return tmp_path / "photo.bmp"


def loaded(library, *args):
    """The soname by which a run loads the library, or None."""
    log = run(*args, env={"LD_DEBUG": "files"}).stderr
    match = re.search(rf"file=({library}(-float)?\.so\S*) ", log)
    return match and match[1]


def without(library, photo):
    """An environment in which the loader meets an empty file in the library's place."""
    (photo.parent / loaded(library, *USES[library][0].split(), photo)).touch()
    return {"LD_LIBRARY_PATH": str(photo.parent)}


@pytest.mark.parametrize("library", USES)
def test_a_library_is_loaded_only_when_it_is_needed(library, photo):
    assert loaded(library, *USES[library][0].split(), photo)
    assert not loaded(library, "gray", photo, "-f", "jpeg")


@pytest.mark.parametrize("library", [name for name in USES if name != "libisal"])
def test_a_missing_library_is_named_and_not_claimed(library, photo):
    command, name = USES[library]
    env = without(library, photo)
    result = run(*command.split(), photo, env=env, status=None)
    assert result.returncode in (1, 2) and f"this needs {name}; install" in result.stderr
    assert name in run("--version").stdout.decode()
    assert name not in run("--version", env=env).stdout.decode()
    run("gray", photo, "-f", "png", env=env)


@pytest.mark.parametrize(
    "library, name, data",
    [
        ("libgif", "giflib", saved(noise(4, 4), "GIF")),
        ("libheif", "libheif", plain("heic")),
        ("libjxl", "libjxl", (CODED / "rgb8.jxl").read_bytes()),
    ],
    ids=["gif", "heic", "jxl"],
)
def test_a_file_whose_library_is_missing_is_left_out(library, name, data, photo):
    other = photo.with_name("other")
    other.write_bytes(data)
    (photo.parent / loaded(library, "info", other)).touch()
    result = run("info", photo, other, env={"LD_LIBRARY_PATH": str(photo.parent)}, status=3)
    assert f"other: this needs {name}; install" in result.stderr


def test_png_does_without_isal(photo):
    env = without("libisal", photo)
    png = photo.with_suffix(".png")
    run("convert", photo, "-o", png, env=env)
    assert_same(np.asarray(Image.open(png)), noise(40, 30))
    assert run("convert", png, "-f", "ppm", env=env).stdout.endswith(noise(40, 30).tobytes())


@pytest.mark.parametrize("name, source", [("yajl", "a.json"), ("expat", "voc")])
def test_each_format_of_annotations_loads_only_its_own_library(name, source, photo, monkeypatch):
    monkeypatch.chdir(photo.parent)
    write_coco(photo.parent / "a.json", {"photo.bmp": []}, size=(40, 30))
    write(photo.parent / "voc/photo.xml", voc_text("", size=(40, 30)))
    job = ["gray", photo, "-o", "out/"]
    assert not loaded(f"lib{name}", *job)
    (photo.parent / loaded(f"lib{name}", *job, "--annotations", source)).touch()
    result = run(*job, "--annotations", source, env={"LD_LIBRARY_PATH": "."}, status=None)
    assert result.returncode in (1, 2) and f"this needs {name}; install" in result.stderr
