"""PBM, PGM, PPM, PAM and PFM."""

import numpy as np
import pytest

from handmade import pack_rows, scaled
from image_files import assert_reads_as, opened, read, refusal, write
from support import assert_same, noise, run


def samples(channels, maximum):
    return (noise(13, 7, channels, np.uint16) % np.uint32(maximum + 1)).astype(np.uint16)


def binary(values, maximum):
    return values.astype("u1" if maximum < 256 else ">u2").tobytes()


def pam(values, maximum, tuple_type):
    fields = f"WIDTH 13\n# note\nHEIGHT 7\nDEPTH {values.size // 91}\nMAXVAL {maximum}"
    return f"P7\n{fields}\nTUPLTYPE {tuple_type}\nENDHDR\n".encode() + binary(values, maximum)


@pytest.mark.parametrize("maximum", [1, 10, 255, 256, 4095, 65535])
@pytest.mark.parametrize("kind", [2, 3, 5, 6])
def test_any_maximum_becomes_white(kind, maximum):
    values = samples(3 if kind % 3 == 0 else 1, maximum)
    body = " ".join(map(str, values.flat)).encode() if kind < 4 else binary(values, maximum)
    assert_reads_as(f"P{kind}\n13 7\n{maximum}\n".encode() + body, scaled(values, maximum))


def test_bitmaps_have_one_for_black():
    bits = samples(1, 1)
    for data in [
        b"P4 13 7\n" + pack_rows(bits, 1).tobytes(),
        b"P1 13 7\n" + "".join(map(str, bits.flat)).encode(),
        b"P1 13 7\n" + " #0\n".join(map(str, bits.flat)).encode(),
    ]:
        assert_reads_as(data, scaled(1 - bits, 1))
        assert_same(read(data, "--mask"), (1 - bits).astype(np.uint8))


@pytest.mark.parametrize(
    "header",
    [b"P5#a\n2#b\r\t1 # 7\n255\n", b"P5\r\n2 1\r\n255\r\n", b"P5\r2 1\r255\r", b"P5 2 1 255#c\n"],
)
def test_header_spacing_does_not_eat_samples_that_look_like_space(header):
    assert read(header + b"\n ").tolist() == [[10, 32]]


@pytest.mark.parametrize("maximum", [1, 255, 1023])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pam(channels, maximum):
    values = samples(channels, maximum)
    assert_reads_as(pam(values, maximum, "ANY WORDS"), scaled(values, maximum))


def test_pam_cmyk():
    inks = samples(4, 255)
    light = 255 - inks.astype(int)
    expected = np.rint(light[..., :3] * light[..., 3:] / 255).astype(np.uint8)
    assert_reads_as(pam(inks, 255, "CMYK"), expected)


def test_masks_are_not_scaled():
    values = samples(2, 20)
    assert_same(read(pam(values, 20, "GRAYSCALE_ALPHA"), "--mask"), values[..., 0].astype("u1"))
    assert "mask" in refusal(pam(samples(3, 20), 20, "RGB"), "--mask")


@pytest.mark.parametrize("magic, channels", [("Pf", 1), ("PF", 3)])
@pytest.mark.parametrize("scale, dtype", [("-1.0", "<f4"), ("1", ">f4")])
def test_pfm(magic, channels, scale, dtype):
    pixels = noise(13, 7, channels, np.float32) * 9
    body = pixels[::-1].astype(dtype).tobytes()
    assert_reads_as(f"{magic}\n13 7\n{scale}\n".encode() + body, pixels)
    assert write(pixels, "pfm") == f"{magic}\n13 7\n-1.0\n".encode() + pixels[::-1].tobytes()


@pytest.mark.parametrize("extension", ["pam", "pfm"])
def test_files_larger_than_the_read_window(extension, tmp_path):
    pixels = noise(701, 500, 3, np.uint16 if extension == "pam" else np.float32)
    (tmp_path / "large").write_bytes(write(pixels, extension))
    assert_same(read(b"", tmp_path / "large"), pixels)


def test_the_extension_picks_the_variant():
    gray, colour = noise(13, 7, 1), noise(13, 7, 3)
    deep = noise(13, 7, 2, np.uint16)
    assert write(gray, "pnm") == write(gray, "pgm") == b"P5\n13 7\n255\n" + gray.tobytes()
    assert write(colour, "pnm") == write(colour, "ppm") == b"P6\n13 7\n255\n" + colour.tobytes()
    assert_same(np.array(opened(write(gray, "ppm"))), np.dstack([gray] * 3))
    assert opened(write(colour, "pgm")).mode == "L"
    assert_same(np.array(opened(write(gray, "pbm"))), gray > 127)
    assert write(deep, "pam") == (
        b"P7\nWIDTH 13\nHEIGHT 7\nDEPTH 2\nMAXVAL 65535\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n"
        + binary(deep, 65535)
    )


def test_a_second_image_in_a_file_draws_a_warning(tmp_path):
    (tmp_path / "two.pgm").write_bytes(b"P5\n1 1\n255\naP5\n1 1\n255\nb")
    result = run("convert", "-f", "pgm", tmp_path / "two.pgm")
    assert result.stdout == b"P5\n1 1\n255\na"
    assert "page" in result.stderr


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"P5 2 2 255\nabc", "cut short"),
        (b"P5 2 2", "cut short"),
        (b"P6 20000 20000 255\nabc", "cut short"),
        (b"P3 20000 20000 255\n1 2 3", "cut short"),
        (b"P4 20000 20000\nabc", "cut short"),
        (b"PF 20000 20000 -1\nabc", "cut short"),
        (b"P2 2 1 255\n100  ", "cut short"),
        (b"P7\nWIDTH 1\nHEIGHT 1\n", "cut short"),
        (b"P5 90000 90000 255\n", "--max-pixels"),
        (b"P5 0 2 255\n", "no pixels"),
        (b"P5 -1 2 255\nab", "header is damaged"),
        (b"P5 4294967297 1 255\nab", "header is damaged"),
        (b"P5 1 1 0\na", "maximum value"),
        (b"P5 1 1 65536\naaa", "maximum value"),
        (b"Pf 1 1 0\nabcd", "header is damaged"),
        (b"P5 1 1 15\na", "above the header's maximum of 15"),
        (b"P2 1 1 15\n16\n", "above the header's maximum of 15"),
        (b"P2 2 1 15\n1 x\n", "not a number"),
        (b"P1 2 1\n1 2\n", "not a number"),
        (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5\nMAXVAL 255\nENDHDR\nabcde", "depth of 5"),
    ],
)
def test_refusals(data, cause):
    assert cause in refusal(data)
