"""The inputs that both releases get. They are small, since 1.0 is built without optimisation."""

import json
import shutil
import tarfile

import numpy as np
import pytest
from PIL import Image

from release.releases import OLD
from support import noise

SAMPLES = OLD.root / "samples/images"
SIZE = 61, 47


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)


def write_photos(folder):
    """Classes of JPEGs in several sizes, and their masks."""
    for index, path in enumerate(sorted((SAMPLES / "photos").glob("*/[12].jpg"))):
        name = path.relative_to(SAMPLES / "photos")
        size = 96 - 5 * index, 60 + 7 * index
        save(Image.open(path).resize(size), folder / "photos" / name, subsampling=index % 3)
        mask = Image.open(SAMPLES / "masks" / name.with_suffix(".png"))
        save(mask.resize(size, Image.NEAREST), folder / "masks" / name.with_suffix(".png"))
    shutil.copy(SAMPLES / "photos/day/3.jpg", folder / "large.jpg")
    shutil.make_archive(folder / "photos", "zip", folder / "photos")
    with tarfile.open(folder / "photos.tar.gz", "w:gz") as archive:
        archive.add(folder / "photos", ".")
    with tarfile.open(folder / "photos.tar", "w") as archive:
        archive.add(folder / "photos", ".")


def write_kinds(folder):
    """One picture in each depth and count of channels, and in each format."""
    photo = Image.open(SAMPLES / "photos/day/1.jpg").resize(SIZE)
    rgb = (np.asarray(photo) * 0.9 + noise(*SIZE) * 0.1) / 255
    rgba = Image.fromarray(np.dstack([np.uint8(rgb * 255), noise(*SIZE, 1)]))
    for mode in "L", "LA", "RGB", "RGBA":
        save(rgba.convert(mode), folder / "kinds" / f"{mode}.png")
    for name, header, samples in [
        ("gray16.pgm", "P5 %d %d 65535\n", (rgb[..., 1] * 65535).astype(">u2")),
        ("rgb16.ppm", "P6 %d %d 65535\n", (rgb * 65535).astype(">u2")),
        ("floats.pfm", "PF %d %d -1.0\n", rgb.astype("<f4")),
    ]:
        (folder / "kinds" / name).write_bytes((header % SIZE).encode() + samples.tobytes())

    formats = folder / "formats"
    save(photo, formats / "progressive.jpg", progressive=True, dpi=(300, 300))
    save(photo, formats / "lossy.webp")
    save(rgba, formats / "lossless.webp", lossless=True)
    save(photo, formats / "lzw.tiff", compression="tiff_lzw", dpi=(150, 150))
    save(photo.convert("CMYK"), formats / "inks.tiff")
    save(photo.convert("1"), formats / "fax.tiff", compression="group4")
    save(photo.convert("P"), formats / "palette.bmp")
    save(photo.convert("1"), formats / "bits.pbm")
    save(photo.convert("RGBX"), folder / "four-bands.tiff")
    for name in "flat.png", "dark.png":
        save(Image.open(SAMPLES / name).resize(SIZE), folder / name)


def write_texts(folder):
    names = sorted(str(path.relative_to(folder / "photos")) for path in folder.glob("photos/*/*"))
    config = {
        "image_processor_type": "CLIPImageProcessor",
        "size": {"shortest_edge": 40},
        "crop_size": {"height": 32, "width": 32},
        "do_resize": True,
        "do_center_crop": True,
        "do_normalize": True,
        "resample": 3,
        "image_mean": [0.48, 0.46, 0.41],
        "image_std": [0.27, 0.26, 0.28],
    }
    for name, text in {
        "list.txt": "".join(f"photos/{name}\n" for name in reversed(names)),
        "labels.csv": "name,label\n" + "".join(f"{name},{name[-5]}x\n" for name in names),
        "ids.csv": "".join(f"{name};{index % 4}\r\n" for index, name in enumerate(names)),
        "classes.txt": "night\nday\nunused\ndusk\n",
        "curve.csv": "in,out\n0,0\n64,40\n192,215\n255,255\n",
        "colors.csv": "0,0,64\n255,0,0\n255,255,200\n",
        "psf.txt": "1 2 1\n2 4 2\n1 2 1\n",
        "config.json": json.dumps(config),
    }.items():
        (folder / name).write_text(text)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_photos(folder)
    write_kinds(folder)
    write_texts(folder)
    shutil.copytree(OLD.root / "tests/data/odd-files", folder / "odd")
    np.save(folder / "x.npy", noise(20, 18, 4, np.float32).reshape(3, 4, 10, 12))
    np.save(folder / "gamma.npy", np.float32([1, 2, 0.5, -1]))
    return folder
