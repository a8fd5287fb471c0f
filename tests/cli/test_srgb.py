"""--srgb, and what info and check tell of colour profiles."""

import io
import json

import numpy as np
import pytest
from PIL import Image, ImageCms

from icc_profiles import (
    DISPLAY_P3,
    P3_CORNERS,
    SRGB_CORNERS,
    cmyk_profile,
    gray_profile,
    in_srgb,
    rgb_profile,
)
from image_files import assert_reads_as, convert, icc_profile, need_library, opened, read, saved
from support import assert_same, noise, run

PHOTO = noise(45, 31)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


@pytest.fixture(autouse=True, scope="module")
def needs_lcms():
    need_library("lcms2")


def as_pillow_converts(data):
    image = opened(data)
    profile = io.BytesIO(image.info["icc_profile"])
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    return np.array(ImageCms.profileToProfile(image, profile, SRGB, outputMode=mode))


@pytest.mark.parametrize(
    "file_format, channels", [("JPEG", 3), ("PNG", 3), ("PNG", 4), ("TIFF", 3), ("WEBP", 4)]
)
def test_the_same_pixels_as_pillow(file_format, channels):
    data = saved(noise(45, 31, channels), file_format, icc_profile=DISPLAY_P3)
    assert_reads_as(data, as_pillow_converts(data), "--srgb")
    assert_same(read(data, "--srgb", "-j", 3, env={"IMGPRE_STRIP_ROWS": "2"}), read(data, "--srgb"))
    assert_same(read(data), np.array(opened(data)))


@pytest.mark.parametrize("file_format", ["JPEG", "TIFF"])
def test_cmyk(file_format):
    inks = Image.frombytes("CMYK", (45, 31), noise(45, 31, 4).tobytes())
    data = saved(inks, file_format, icc_profile=cmyk_profile("Press"))
    assert_reads_as(data, as_pillow_converts(data), "--srgb")
    assert_same(read(data), np.array(opened(data).convert("RGB")))
    assert_same(read(saved(inks, file_format), "--srgb"), read(data))


@pytest.mark.parametrize("channels", [1, 2])
def test_gray_stays_gray(channels):
    pixels = noise(45, 31, channels)
    expected = in_srgb(pixels, light=lambda signal: signal**1.8)
    if channels == 2:
        expected[..., 1] = pixels[..., 1]
    data = saved(pixels, "PNG", icc_profile=gray_profile("Gamma 1.8", 1.8))
    assert_reads_as(data, expected, "--srgb", tolerance=1)


@pytest.mark.parametrize("depth, tolerance", [("16", 40), ("f32", 1e-3)])
def test_deep_images_keep_their_precision(depth, tolerance):
    deep = convert(saved(PHOTO, "PNG", icc_profile=DISPLAY_P3), "tiff", "--depth", depth)
    result = read(deep, "--srgb")
    result = np.minimum(result, 1) if depth == "f32" else result
    assert_same(result, in_srgb(read(deep), P3_CORNERS), tolerance)


def test_the_output_has_no_old_profile_and_exif_says_srgb():
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 65535}
    data = saved(PHOTO, "JPEG", icc_profile=DISPLAY_P3, exif=exif)
    assert opened(convert(data, "jpg")).info["icc_profile"] == DISPLAY_P3
    result = opened(convert(data, "jpg", "--srgb", "--keep-metadata"))
    assert "icc_profile" not in result.info and result.getexif().get_ifd(0x8769) == {0xA001: 1}


def test_what_is_left_alone():
    for profile in [None, SRGB.tobytes(), rgb_profile("Any name", SRGB_CORNERS)]:
        assert_same(read(saved(PHOTO, "PNG", icc_profile=profile), "--srgb"), PHOTO)
    labels = noise(9, 9, 1)
    mask = saved(labels, "PNG", icc_profile=gray_profile("Linear", 1))
    assert_same(read(mask, "--srgb", "--mask"), labels)

    result = run(
        "convert", "--srgb", "-f", "ppm", stdin=saved(PHOTO, "PNG", icc_profile=icc_profile())
    )
    assert result.stdout.endswith(PHOTO.tobytes()) and "profile is damaged" in result.stderr


def test_many_profiles_in_one_run(tmp_path):
    gammas = [1 + number % 11 / 20 for number in range(24)]
    for number, gamma in enumerate(gammas):
        pixels = np.dstack([PHOTO, np.full((31, 45), 255, np.uint8)]) if number % 5 == 0 else PHOTO
        profile = rgb_profile("Screen", SRGB_CORNERS, gamma)
        (tmp_path / f"{number:02}.png").write_bytes(saved(pixels, "PNG", icc_profile=profile))
    out = tmp_path / "out.npy"
    run("tensorize", "--srgb", "--dtype", "u8", "--layout", "nhwc", "-j", 1, tmp_path, "-o", out)
    for row, gamma in zip(np.load(out), gammas, strict=True):
        assert_same(row, in_srgb(PHOTO, light=lambda signal, gamma=gamma: signal**gamma), 1)
    assert "--srgb" in out.with_suffix(".npy.json").read_text()


def test_info_and_check_tell_of_a_profile_that_is_not_srgb(tmp_path):
    profiles = {
        "a.png": None,
        "b.png": rgb_profile("Screen", SRGB_CORNERS),
        "c.png": DISPLAY_P3,
        "d.png": rgb_profile("sRGB\x1b[2J", SRGB_CORNERS, 1.8),
    }
    for name, profile in profiles.items():
        (tmp_path / name).write_bytes(saved(PHOTO, "PNG", icc_profile=profile))
    described = json.loads(run("info", "--json", tmp_path).stdout)
    assert [(each["profile"], each["srgb"]) for each in described] == [
        (None, True),
        ("Screen", True),
        ("Display P3", False),
        ("sRGB?[2J", False),
    ]
    rows = run("info", tmp_path).stdout.decode().splitlines()
    assert rows[2].endswith("b.png") and rows[3].endswith("c.png  (not sRGB: Display P3)")

    findings = json.loads(run("check", "--json", "--min-side", 1, tmp_path).stdout)["findings"]
    assert [(each["name"], each["kind"], each["bad"]) for each in findings] == [
        ("c.png", "not-srgb", False),
        ("d.png", "not-srgb", False),
    ]
