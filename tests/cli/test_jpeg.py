"""JPEG: pixels as Pillow's, metadata, damage against blemishes, and what is written."""

import re
import struct

import numpy as np
import pytest
from PIL import Image

from image_files import icc_profile, opened, read, refusal, saved
from jpeg_png_files import UPRIGHT, exif_data, read_and_warning, recode
from support import assert_same, noise, npy_bytes, run

PHOTO = noise(45, 70)
BASELINE = saved(PHOTO, "JPEG")
PROGRESSIVE = saved(PHOTO, "JPEG", progressive=True)
START_OF_FRAME, START_OF_SCAN, END = b"\xff\xc0", b"\xff\xda", b"\xff\xd9"
TOP_CORNER = ("+", "crop", "--box", "0,0,4,4")


def by_pillow(data):
    image = opened(data)
    return np.asarray(image.convert("RGB") if image.mode == "CMYK" else image)


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def exif_segment(*args, **options):
    return segment(0xE1, b"Exif\0\0" + exif_data(*args, **options))


def insert(data, before, extra):
    return data.replace(before, extra + before, 1)


def overwrite(data, after, offset, new):
    at = data.index(after) + offset
    return data[:at] + new + data[at + len(new) :]


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("mode", "subsampling"), [("L", 0), ("RGB", 0), ("RGB", 1), ("RGB", 2), ("CMYK", 0)]
)
def test_pixels_equal_pillows_whole_and_cropped(mode, subsampling, progressive):
    image = Image.frombytes(mode, (45, 70), noise(45, 70, len(mode)).tobytes())
    data = saved(image, "JPEG", subsampling=subsampling, progressive=progressive)
    expected = by_pillow(data)
    assert_same(read(data), expected)
    assert_same(read(data, "+", "crop", "--box", "16,33,16,15"), expected[33:48, 16:32])


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("orientation", range(10))
def test_orientation(orientation, order):
    data = insert(BASELINE, b"\xff\xdb", exif_segment(orientation, order))
    assert_same(read(data), UPRIGHT.get(orientation, UPRIGHT[1])(by_pillow(BASELINE)))


@pytest.mark.parametrize(
    "earlier",
    [
        b"",
        segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<x/>"),
        segment(0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        segment(0xE1, b"") + segment(0xFE, bytes(65533)) * 17,
    ],
    ids=["alone", "after XMP", "after broken EXIF", "after a megabyte"],
)
def test_orientation_in_any_segment(earlier, tmp_path):
    (tmp_path / "a.jpg").write_bytes(insert(BASELINE, START_OF_SCAN, earlier + exif_segment(8)))
    assert_same(read(b"", tmp_path / "a.jpg"), UPRIGHT[8](by_pillow(BASELINE)))


def test_orientation_is_written_only_if_it_was_not_applied():
    data = insert(BASELINE, b"\xff\xdb", exif_segment(6))
    applied, left = recode(data, "jpg"), recode(data, "jpg", "--no-orient")
    assert (applied.size, applied.getexif().get(274)) == ((70, 45), None)
    assert (left.size, left.getexif().get(274)) == ((45, 70), 6)


@pytest.mark.parametrize(
    ("data", "dpi"),
    [
        (BASELINE, None),
        (saved(PHOTO, "JPEG", dpi=(300, 200)), (300, 200)),
        (overwrite(BASELINE, b"JFIF", 7, struct.pack(">BHH", 2, 100, 50)), (254, 127)),
        (insert(BASELINE, b"\xff\xdb", exif_segment(1, ">", dpi=(240, 120))), (240, 120)),
    ],
    ids=["none", "inches", "centimetres", "EXIF"],
)
def test_resolution_is_kept(data, dpi):
    assert recode(data, "jpg").info.get("dpi") == dpi


def test_a_profile_in_several_segments_is_kept_only_whole():
    profile = icc_profile() * 250
    data = saved(PHOTO, "JPEG", icc_profile=profile)
    assert recode(data, "jpg").info["icc_profile"] == profile
    assert (
        "icc_profile"
        not in recode(data.replace(b"ICC_PROFILE\0\2", b"XXX_PROFILE\0\2"), "jpg").info
    )


def test_a_cmyk_profile_is_dropped():
    data = saved(Image.new("CMYK", (8, 8)), "JPEG", icc_profile=icc_profile(b"CMYK"))
    assert "icc_profile" not in recode(data, "jpg").info


def test_several_pictures_are_not_changed_in_place(tmp_path):
    data = saved(PHOTO, "MPO", save_all=True, append_images=[Image.fromarray(~PHOTO)])
    (tmp_path / "a.jpg").write_bytes(data)
    assert_same(read(data), by_pillow(BASELINE))
    run("convert", "--in-place", tmp_path / "a.jpg", status=1)
    assert (tmp_path / "a.jpg").read_bytes() == data


BLEMISHES = {
    "bytes between headers": (insert(BASELINE, START_OF_FRAME, b"\0\1\2"), ""),
    "fill bytes": (insert(BASELINE, START_OF_SCAN, b"\xff" * 5), ""),
    "a future JFIF version": (overwrite(BASELINE, b"JFIF", 5, b"\7"), ""),
    "zeroed scan parameters": (overwrite(BASELINE, START_OF_SCAN, 11, bytes(3)), ""),
    "data after the end": (BASELINE + b"appended \xff\xd8", ""),
    "no end marker": (BASELINE[:-2], "end marker is missing"),
    "no end marker, progressive": (PROGRESSIVE[:-2], "end marker is missing"),
    "bytes before the end": (BASELINE[:-2] + b"some stray bytes" + END, "stray bytes"),
    "the same, progressive": (PROGRESSIVE[:-2] + b"some stray bytes" + END, "stray bytes"),
    "a false marker before the end": (BASELINE[:-2] + b"ab\xff\x17cd" + END, "stray bytes"),
    "a false segment before the end": (
        BASELINE[:-2] + b"x" * 30 + b"\xff\xe5ab" + END,
        "stray bytes",
    ),
    "a false marker, progressive": (PROGRESSIVE[:-2] + b"ab\xff\x17cd" + END, "stray bytes"),
}


@pytest.mark.parametrize("kind", BLEMISHES)
def test_a_blemish_is_at_most_a_warning(kind):
    data, warning = BLEMISHES[kind]
    pixels, said = read_and_warning(data)
    assert_same(pixels, by_pillow(BASELINE))
    assert warning in said if warning else "JPEG" not in said
    assert_same(read(data, *TOP_CORNER), pixels[:4, :4])


SCANS = [match.start() for match in re.finditer(START_OF_SCAN, PROGRESSIVE)]


def test_missing_scans_are_refused():
    assert len(SCANS) == 10
    for scan in SCANS[1:]:
        assert "cut short" in refusal(PROGRESSIVE[:scan], *TOP_CORNER)


def test_a_whole_file_may_leave_out_bands_and_bits():
    for scan in SCANS[5:]:
        data = PROGRESSIVE[:scan] + END
        pixels, said = read_and_warning(data)
        assert "leave out some detail" in said
        # Versions of libjpeg-turbo smooth over the missing detail differently.
        assert_same(pixels, by_pillow(data), tolerance=10)
        assert_same(read(data, "+", "crop", "--box", "16,33,16,15"), pixels[33:48, 16:32])


def header_and_scan(pixels):
    data = saved(pixels, "JPEG")
    start = data.index(START_OF_SCAN) + 14
    return data[:start], data[start:-2]


def before_restarts(extra, every=1):
    """A hundred restart intervals, each the scan of a small JPEG."""
    data = insert(header_and_scan(noise(160, 160))[0], START_OF_SCAN, segment(0xDD, b"\0\1"))
    for i in range(100):
        data += header_and_scan(noise(16, 16, seed=i))[1]
        data += extra * ((i + 1) % every == 0) + bytes([0xFF, 0xD0 + i % 8]) if i < 99 else END
    return data


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("extra", [b"\0", b"\0\0", bytes(11), b"\xff", b"a", b"ab"])
def test_a_webcams_bytes_before_restart_markers(extra, every):
    data = before_restarts(extra, every)
    pixels, said = read_and_warning(data)
    assert_same(pixels, by_pillow(before_restarts(b"")))
    assert ("stray bytes" in said) == extra.isalpha()
    assert_same(read(data, "+", "crop", "--box", "70,90,9,9"), pixels[90:99, 70:79])


@pytest.mark.parametrize("count", [3, 5, 30])
def test_more_bytes_in_one_restart_interval_are_damage(count):
    assert f"{count} extraneous bytes" in refusal(before_restarts(b"x" * count, every=90))


def test_a_crop_stops_early_only_before_an_end_marker(tmp_path):
    cut = BASELINE[:-200]
    assert "cut short" in refusal(cut, *TOP_CORNER)
    assert "cut short" in refusal(cut + END)
    assert_same(read(cut + END, *TOP_CORNER), by_pillow(BASELINE)[:4, :4])

    (tmp_path / "a.jpg").write_bytes(cut + END)
    assert b"cut short" in run("check", tmp_path, status=3).stdout


def test_a_download_that_was_never_filled_in_is_refused():
    assert "cut short" in refusal(BASELINE[:-200] + bytes(5000))


def test_a_file_larger_than_the_read_window(tmp_path):
    data = saved(noise(800, 700), "JPEG", quality=100, subsampling=0)
    assert len(data) > 2 << 20
    (tmp_path / "a.jpg").write_bytes(data)
    assert_same(read(b"", tmp_path / "a.jpg"), by_pillow(data))


def test_the_limit_on_scans():
    """Repeats a flat image's scan of all its AC coefficients, which is legal and tiny."""
    huffman_tables = b"".join(segment(0xC4, bytes([kind, 1]) + bytes(16)) for kind in [0x00, 0x10])
    header = b"\xff\xd8" + segment(0xDB, b"\0" + b"\1" * 64) + huffman_tables
    header += segment(0xC2, struct.pack(">BHHBBBB", 8, 8, 8, 1, 1, 0x11, 0))
    dc_scan, ac_scan = (
        segment(0xDA, bytes([1, 1, 0, first, last, 0])) + b"\x7f"
        for first, last in [(0, 0), (1, 63)]
    )
    assert_same(read(header + dc_scan + ac_scan * 499 + END), np.full((8, 8), 128, np.uint8))
    assert "limit of 500 scans" in refusal(header + dc_scan + ac_scan * 500 + END)


@pytest.mark.parametrize(
    ("offset", "new", "cause"),
    [
        (4, b"\x0c", "12-bit"),
        (1, b"\xc3", "lossless"),
        (5, b"\xff\xff", "65500 pixels a side"),
        (5, b"\xf0\0\xf0\0", "--max-pixels"),
        (5, b"\0\0", "damaged"),
    ],
)
def test_refusals_give_the_cause(offset, new, cause):
    assert cause in refusal(overwrite(BASELINE, START_OF_FRAME, offset, new))


def test_a_mask_must_be_gray():
    gray = saved(PHOTO[..., 0], "JPEG")
    assert_same(np.asarray(recode(gray, "png", "--mask")), by_pillow(gray))
    assert "colour" in run("convert", "--mask", stdin=BASELINE, status=1).stderr


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("quality", [1, 75, None, 100])
def test_written_bytes_equal_pillows(quality, channels):
    image = noise(301, 203, channels)
    options = ["--quality", quality] if quality else []
    expected = saved(image, "JPEG", quality=quality or 95)
    for env in [{}, {"IMGPRE_STRIP_ROWS": "3"}]:
        result = run("convert", "-f", "jpg", *options, stdin=npy_bytes(image), env=env)
        assert result.stdout == expected


def test_too_long_a_side_points_to_png():
    result = run("convert", "-f", "jpg", stdin=npy_bytes(noise(65501, 1, 1)), status=1)
    assert "-f png" in result.stderr


@pytest.mark.parametrize("crop", [(), TOP_CORNER], ids=["whole", "cropped"])
@pytest.mark.parametrize("size", [(45, 70), (900, 700)])
@pytest.mark.parametrize(("mode", "progressive"), [("RGB", False), ("RGB", True), ("CMYK", False)])
def test_a_second_image_in_the_file_draws_a_warning(crop, size, mode, progressive, tmp_path):
    path = tmp_path / "a.jpg"
    Image.fromarray(noise(*size)).convert(mode).save(path, progressive=progressive)
    one = path.read_bytes()
    for trailer, warns in [(BASELINE, True), (b"", False), (b"a trailer" + END, False)]:
        path.write_bytes(one + trailer)
        messages = run("convert", *crop, path, "-f", "npy").stderr
        assert ("another image follows" in messages) == warns
