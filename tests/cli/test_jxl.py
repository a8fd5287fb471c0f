"""Reading JPEG XL."""

import numpy as np
import pytest

from heif_files import CODED, scene, widened
from icc_profiles import DISPLAY_P3, P3_CORNERS, in_srgb
from image_files import assert_reads_as, convert, need_library, opened, read, refusal
from phone_photos import MAKE, ORIENTATION
from support import assert_same, run


@pytest.fixture(autouse=True, scope="module")
def needs_libjxl():
    need_library("libjxl")


def stored(name):
    return (CODED / f"{name}.jxl").read_bytes()


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("name, channels", [("rgb", 3), ("gray", 1)])
def test_depths(name, channels, bits):
    assert_reads_as(stored(f"{name}{bits}"), widened(scene(channels, bits), bits))


def test_floats_with_alpha():
    assert_reads_as(stored("float"), scene(2).astype(np.float32) / 256)


def test_a_masks_labels_are_not_scaled():
    assert_same(read(stored("gray10"), "--mask"), scene(1, 10))


def test_an_animation_gives_its_first_frame_with_a_warning():
    assert_same(read(stored("frames")), scene(4))
    assert "several frames" in run("convert", "-f", "png", stdin=stored("frames")).stderr


def test_the_orientation_is_applied_once_and_the_metadata_follow():
    assert_same(read(stored("phone")), np.rot90(scene(), 3), tolerance=3)
    assert_same(read(stored("phone"), "--no-orient"), scene(), tolerance=3)
    for options, left in [((), 1), (["--no-orient"], 6)]:
        written = convert(stored("phone"), "jpg", "--keep-metadata", *options)
        exif = opened(written).getexif()
        assert (exif[MAKE], exif[ORIENTATION]) == ("cam", left)
        assert b'tiff:Orientation="%d" dc:creator="Ann"' % left in written


def test_profiles():
    need_library("lcms2")
    expected = in_srgb(scene(), P3_CORNERS)
    assert "icc_profile" not in opened(convert(stored("rgb8"), "png")).info
    assert opened(convert(stored("p3"), "png")).info["icc_profile"] == DISPLAY_P3
    assert_same(read(stored("p3"), "--srgb"), expected, tolerance=1)
    assert np.abs(read(stored("p3-lossy"), "--srgb") - expected.astype(int)).mean() < 1.5


@pytest.mark.parametrize("name", ["rgb8", "phone"])
def test_damage_and_limits(name):
    whole = stored(name)
    for length in [13, len(whole) - 20]:
        assert "cut short" in refusal(whole[:length], is_quiet=False)
    assert "damaged" in refusal(whole[:-200] + b"\xff" * 200, is_quiet=False)
    assert "--max-pixels" in refusal(whole, "--max-pixels", 72 * 64 - 1)


def test_a_second_codestream_on_standard_input_is_not_lost_in_silence():
    bare = [path.read_bytes() for path in CODED.glob("*.jxl") if path.stem != "frames"]
    bare = [data for data in bare if data.startswith(b"\xff\x0a")]
    assert bare
    for data in bare:
        assert "follow" not in run("convert", "-f", "npy", stdin=data).stderr
        assert "other bytes follow" in run("convert", "-f", "npy", stdin=data * 2).stderr
