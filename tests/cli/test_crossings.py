"""Every type of input meets every ending, with seeded options. It is meant for the sanitizers.

Whatever is asked, a run gives its result or refuses in words; and labels come out as they went in.
"""

import random

import numpy as np
import pytest
from PIL import Image

from handmade import tiff
from image_files import saved
from support import noise, npy_bytes, run

LABELS = noise(13, 9, 1) % 5


def stacked(channels, dtype):
    """Equal colours and an even alpha, so that most can be masks too."""
    colours = [LABELS] * (1 if channels < 3 else 3)
    return np.dstack(colours + [np.ones_like(LABELS)] * (channels % 2 == 0)).astype(dtype)


def with_palette(name):
    image = Image.fromarray(LABELS)
    image.putpalette(noise(5, 1).tobytes())
    return saved(image, name)


INPUTS = {
    **{
        f"{dtype}x{channels}.npy": npy_bytes(stacked(channels, dtype))
        for dtype in ["u1", "u2", "f4"]
        for channels in [1, 2, 3, 4]
    },
    **{f"{dtype}.npy": npy_bytes(LABELS.astype(dtype)) for dtype in ["i1", "i4", "i8", "f2", "f8"]},
    **{f"{dtype}.tif": tiff(LABELS.astype(dtype), 1) for dtype in ["i2", "u4", "i8", "f4", "f8"]},
    "packed.tif": tiff(LABELS, 0, bits=4, tile=(16, 16)),
    "bands.tif": tiff(stacked(4, "u2"), 1, planar=True, tags={338: [0, 0, 0]}),
    **{f"palette.{name.lower()}": with_palette(name) for name in ["PNG", "BMP", "TIFF"]},
    "alpha.png": saved(stacked(2, "u1"), "PNG"),
    "equal.webp": saved(stacked(3, "u1"), "WEBP", lossless=True),
    "equal.ppm": saved(stacked(3, "u1"), "PPM"),
}
# These hold other values than LABELS.
OTHER_INPUTS = {
    "bool.npy": npy_bytes(LABELS > 2),
    "wide.npy": npy_bytes((LABELS.astype("i8") - 1) * 99999),
    "wild.npy": npy_bytes(np.array([np.nan, np.inf, -1e30, 0.5, 1e9], "f4")[LABELS]),
    "colour.jpg": saved(noise(13, 9), "JPEG"),
    "inks.jpg": saved(Image.new("CMYK", (13, 9)), "JPEG"),
}

FORMATS = ["png", "jpg", "webp", "tiff", "bmp", "pgm", "ppm", "pam", "pfm", "npy"]
DTYPES = ["f32", "f16", "bf16", "u8", "u16", "i64", "i8 --quant-scale 0.01"]
ENDINGS = [
    *(f"convert -f {name} -o out/" for name in FORMATS),
    *(f"tensorize --dtype {dtype} -f npy -o out/" for dtype in DTYPES),
    *(f"tensorize --dtype {dtype} -o out.safetensors" for dtype in DTYPES),
    "convert --in-place",
    "convert --tar -o out.tar",
    "pack -o out-%d.tar",
    "stats --json",
    "convert --preview out.png",
]
STEPS = [
    "resize --size 7x5",
    "resize --short 20 --like opencv",
    "resize-bicubic --size 8",
    "pad --size 16",
    "affine --rotate 20",
    "crop --center 5",
    "tile --size 8",
    "convert --depth f32",
    "convert --channels 2",
    "sobel --axis x --signed",
    "equalize",
]
OPTIONS = ["--alpha black", "--no-orient", "--fast-decode", "--strict", "-j 3"]
TENSOR_OPTIONS = [
    "--channels 1",
    "--channels 4",
    "--order bgr",
    "--layout nhwc",
    "--pad-to 32",
    "--patch 1",
]
FLOAT_OPTIONS = ["--size 6", "--group-norm 1", "--mean 0.5 --std 2", "--divide 1"]


def write_inputs(folder, inputs):
    (folder / "in").mkdir(parents=True)
    for number, (name, data) in enumerate(inputs.items()):
        (folder / f"in/{number:02}-{name}").write_bytes(data)
    return sorted(f"in/{path.name}" for path in (folder / "in").iterdir())


@pytest.mark.parametrize("is_mask", [False, True], ids=["image", "mask"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_every_input_ends_in_a_result_or_a_refusal(ending, is_mask, tmp_path):
    rng = random.Random(f"{ending} {is_mask}")
    for attempt in range(3):
        folder = tmp_path / str(attempt)
        names = write_inputs(folder, INPUTS | OTHER_INPUTS)
        rng.shuffle(names)
        options = rng.sample(OPTIONS, attempt) + ["--mask"] * is_mask
        if ending.startswith("tensorize"):
            scales = is_mask or "f" in ending.split()[2]
            options += rng.sample(
                TENSOR_OPTIONS[attempt % 2 :: 2] + FLOAT_OPTIONS * scales, attempt
            )
        words = (
            " + ".join([*rng.sample(STEPS, attempt), ending]).split() + " ".join(options).split()
        )
        result = run(*words, *names, status=None, cwd=folder)
        assert result.returncode in (0, 1, 2, 3), (words, result.stderr)
        # Without steps and options, only these are wrong whatever the input.
        unfit = ["-f jpg", "-f webp"] if is_mask else ["i64"]
        if attempt == 0 and not any(word in ending for word in [*unfit, "bf16 -f npy"]):
            assert result.returncode != 2, (words, result.stderr)
        assert "Sanitizer" not in result.stderr and "unknown" not in result.stderr, words


@pytest.mark.parametrize("dtype", ["u16", "i64"])
def test_every_mask_gives_the_same_labels(dtype, tmp_path):
    masks = {name: data for name, data in INPUTS.items() if "x2" not in name}
    names = write_inputs(tmp_path, masks)
    run("tensorize", "--mask", "--dtype", dtype, *names, "-o", "out.npy", cwd=tmp_path)
    assert np.array_equal(np.load(tmp_path / "out.npy")[:, 0], [LABELS] * len(masks))
