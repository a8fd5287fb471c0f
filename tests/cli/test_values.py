"""Values out of range draw one warning, and what is left unread is never silent."""

import numpy as np
import pytest
from PIL import Image

from handmade import tiff
from image_files import opened, saved
from support import noise, npy_bytes, read_json_lines, run

UNIT = noise(31, 29, 1, np.float32)
PHOTO = noise(32, 24)
CLAMPING = [
    "convert -f png",
    "convert --depth 8 -f npy",
    "convert --depth 16 + tile --size 16 -f npy --tar",
    "tensorize --dtype u8 -f npy",
    "equalize -f npy",
    "equalize --clahe -f npy",
    "threshold -f npy",
    "lut --colormap turbo -f npy",
]


def said(words, pixels):
    return run(*words.split(), stdin=npy_bytes(pixels)).stderr


def with_one(value):
    pixels = UNIT.copy()
    pixels[-1, -1] = value
    return pixels


@pytest.mark.parametrize("words", CLAMPING)
def test_floats_that_clamp(words):
    for pixels in [UNIT * 255, with_one(1.1), with_one(-0.1), with_one(np.nan)]:
        assert said(words, pixels).count("scale them to 0..1") == 1
    assert "clamped" not in said(words, UNIT)


def test_floats_that_stay_or_only_overshoot_draw_no_warning():
    assert "clamped" not in said("resize --size 99 --filter lanczos -f png", UNIT.round())
    assert "clamped" in said("resize --size 99 --filter lanczos -f png", UNIT * 255)
    for words in ["convert -f tiff", "tensorize -f npy", "threshold -t 100 -f npy"]:
        assert "warning" not in said(words, UNIT * 255)


@pytest.mark.parametrize("words", ["tensorize", "resize --size 9 + tensorize --dtype f16"])
def test_nan_in_a_tensor(words):
    assert said(f"{words} -f npy", with_one(np.nan)).count("NaN") == 1
    assert "NaN" not in said(f"{words} -f npy", UNIT)


def test_a_run_warns_once(tmp_path):
    for i in range(9):
        np.save(tmp_path / f"{i}.npy", UNIT * 255)
    result = run("convert", *tmp_path.glob("*.npy"), "-j", 3, "-f", "png", "-o", f"{tmp_path}/out/")
    assert result.stderr.count("clamped") == 1


@pytest.mark.parametrize("options", ["--mean 123.7,116.3,103.5", "--std 58.4"])
def test_scaling_for_levels_needs_divide(options):
    assert said(f"tensorize {options} -f npy", PHOTO).count("--divide 1") == 1
    assert "warning" not in said(f"tensorize {options} --divide 1 -f npy", PHOTO)
    assert "warning" not in said(f"tensorize {options} -f npy", UNIT * 255)
    assert "warning" not in said("tensorize --mean 0.5 --std 2 -f npy", PHOTO)


def two_images(name, second=PHOTO[::-1], **options):
    return saved(PHOTO, name, save_all=True, append_images=[Image.fromarray(second)], **options)


def with_preview():
    """An MPO whose second picture is of the type "large thumbnail"."""
    data = bytearray(two_images("MPO"))
    second = data.index(b"\0\0\3\0", data.index(b"MPF\0") + 50) + 16
    data[second : second + 4] = b"\1\0\1\0"
    return bytes(data)


def with_gain_map():
    first, _, rest = two_images("MPO").rpartition(b"\xff\xd8")
    return first + b"\xff\xd8\xff\xe1\0\x0fhdrgm:Version" + rest


DROPS = {
    "pages.tif": (two_images("TIFF"), ["pages"]),
    "pages.pgm": (b"P5 1 1 255 x" * 2, ["pages"]),
    "bands.tif": (tiff(np.dstack([PHOTO, PHOTO]), 2, tags={338: [0, 0, 0]}), ["bands"]),
    "animation.png": (two_images("PNG"), ["frames"]),
    "animation.webp": (two_images("WEBP"), ["frames"]),
    "stereo.jpg": (two_images("MPO"), ["frames"]),
    "preview.jpg": (with_preview(), None),
    "gain-map.jpg": (with_gain_map(), None),
    "pyramid.tif": (two_images("TIFF", PHOTO[::2, ::2], tiffinfo={254: 1}), None),
}


@pytest.mark.parametrize("name", DROPS)
@pytest.mark.parametrize("words, output", [("gray", "out/"), ("tensorize", "out.npy")])
def test_what_is_dropped_is_in_the_manifest_and_fails_under_strict(words, output, name, tmp_path):
    data, dropped = DROPS[name]
    (tmp_path / name).write_bytes(data)
    result = run(words, name, "--strict", "-o", output, status=1 if dropped else 0, cwd=tmp_path)
    assert any(path.is_file() for path in tmp_path.glob("out/*.*g")) <= (not dropped)
    assert (tmp_path / "out.npy").exists() == (output == "out.npy" and not dropped)
    result = run(words, name, "--manifest", "m.jsonl", "-o", output, cwd=tmp_path)
    assert ("warning" in result.stderr) == bool(dropped)
    assert read_json_lines(tmp_path / "m.jsonl")[0].get("dropped") == dropped


@pytest.mark.parametrize(
    "chain, dpi",
    [
        ("affine --rotate 90 --expand", (98, 204)),
        ("affine --rotate -90 --expand + flip --vertical", (98, 204)),
        ("affine --rotate 90 --expand + affine --rotate 90 --expand", (204, 98)),
        ("affine --rotate 3", (204, 98)),
    ],
)
def test_a_quarter_turn_swaps_the_resolutions(chain, dpi):
    fax = saved(PHOTO, "TIFF", dpi=(204, 98))
    assert opened(run(*chain.split(), "-f", "jpg", stdin=fax).stdout).info["dpi"] == dpi


@pytest.mark.parametrize("ending", ["tensorize", "pack", "stats"])
def test_steps_that_a_mask_skips_are_told_of_before_any_ending(ending):
    mask = npy_bytes(noise(6, 4, 1))
    for steps, is_idle in [
        ("threshold +", True),
        ("threshold + flip --vertical +", False),
        ("", False),
    ]:
        said = run(*steps.split(), ending, "--mask", stdin=mask).stderr
        assert ("skips every step" in said) == is_idle
