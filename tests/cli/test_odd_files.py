"""The odd files of real datasets: each is read rightly, or refused with what it is."""

import json

import numpy as np
import pytest
from PIL import Image

from image_files import refusal, saved
from support import ROOT, assert_same, decode, read_json_lines, run

FOLDER = ROOT / "tests" / "data" / "odd-files"
CASES = {case["file"]: case for case in json.loads((FOLDER / "cases.json").read_text())}
SOUND = [name for name, case in CASES.items() if case["expect"] == "decode"]
CAUSES = {
    "cut_baseline.jpg": "cut short",
    "cut_idat.png": "cut short",
    "._photo.jpg": "macOS side file",
    "empty.jpg": "the file is empty",
    "error_page.jpg": "HTML",
}
BLANK = Image.new("RGB", (16, 16))


def expected_pixels(name):
    if name.startswith("webp") and b"webp" not in run("--version").stdout.lower():
        pytest.skip("built without WebP")
    return np.load((FOLDER / name).with_suffix(".expected.npy"))


@pytest.mark.parametrize("name", SOUND)
def test_decodes_alone(name):
    expected = expected_pixels(name)
    actual = decode(FOLDER / name)
    assert_same(np.atleast_3d(actual), np.atleast_3d(expected), CASES[name]["tolerance"])


@pytest.mark.parametrize("name", SOUND)
def test_becomes_an_rgb_tensor(name, tmp_path):
    pixels = np.atleast_3d(expected_pixels(name))
    values = pixels / np.iinfo(pixels.dtype).max
    has_alpha = values.shape[2] % 2 == 0
    if has_alpha:
        values = values[..., :-1] * values[..., -1:] + (1 - values[..., -1:])
    expected = np.broadcast_to(values, (*values.shape[:2], 3)).transpose(2, 0, 1)[None]

    run("tensorize", FOLDER / name, "-o", tmp_path / "x.npy")
    tolerance = (CASES[name]["tolerance"] + has_alpha / 2) / 255 + 1e-6
    assert_same(np.load(tmp_path / "x.npy"), expected.astype(np.float32), tolerance)


@pytest.mark.parametrize("name", [name for name in CASES if name not in SOUND])
@pytest.mark.parametrize("command", ["convert", "tensorize"])
def test_is_refused_by_name_and_cause(name, command, tmp_path):
    said = run(command, FOLDER / name, "-o", tmp_path / "x.npy", status=1).stderr
    assert name in said and CAUSES[name] in said
    assert not list(tmp_path.iterdir())


def test_a_folder_of_them_all_keeps_rows_and_names_aligned(tmp_path):
    chain = ["resize", "--size", 8, "+", "tensorize"]
    run(*chain, FOLDER, "-o", tmp_path / "all.npy", status=3)
    items = {item["name"]: item for item in read_json_lines(tmp_path / "all.npy.jsonl")}
    assert set(items) == set(CASES) - {"._photo.jpg"}

    rows = np.load(tmp_path / "all.npy")
    for name in set(items) - {"webp_named.jpg"}:
        assert items[name]["status"] == ("ok" if name in SOUND else "failed")
        if name in SOUND:
            run(*chain, FOLDER / name, "-o", tmp_path / "one.npy")
            assert_same(rows[items[name]["row"]], np.load(tmp_path / "one.npy")[0])


def test_a_mask_gives_its_indices(tmp_path):
    run("tensorize", "--mask", FOLDER / "palette_mask.png", "-o", tmp_path / "x.npy")
    indices = np.load(FOLDER / "palette_mask.indices.npy")
    assert np.array_equal(np.load(tmp_path / "x.npy").squeeze(), indices.squeeze())


def test_twins_give_two_outputs_or_none(tmp_path):
    twins = [FOLDER / "twin.jpg", FOLDER / "twin.png"]
    run("gray", *twins, "-o", f"{tmp_path}/both/")
    assert sorted(path.name for path in tmp_path.glob("both/twin*")) == ["twin.jpg", "twin.png"]
    assert run("gray", *twins, "-f", "png", "-o", f"{tmp_path}/clash/", status=None).returncode != 0
    assert not list(tmp_path.glob("clash/twin*"))


def test_dots_in_a_name_survive(tmp_path):
    run("equalize", FOLDER / "flat.v1.2.png", "-f", "npy", "-o", f"{tmp_path}/")
    assert_same(np.load(tmp_path / "flat.v1.2.npy"), decode(FOLDER / "flat.v1.2.png"))


def media_box(brands):
    return bytes([0, 0, 0, 12 + len(brands)]) + b"ftyp" + brands[:4] + bytes(4) + brands[4:]


FOREIGN = [
    (saved(BLANK, "ICO"), "a Windows icon (ICO), which imgpre does not read; convert it"),
    (saved(BLANK, "PDF"), "PDF"),
    (media_box(b"isommp41") + b"\0\0\0\x08heic", "video"),
    (b"\0\0\0\x0cjP  \r\n\x87\n", "JPEG 2000"),
    (b"8BPS\0\1", "Photoshop"),
    (bytes(128) + b"DICM", "DICOM"),
    (b"RIFF\0\1\0\0AVI LIST", "video"),
    (b"Rar!\x1a\7\0", "RAR archive"),
    (b'<?xml version="1.0"?>\n<svg width="5"/>', "SVG"),
    (b"\xef\xbb\xbf\r\n<!DOCTYPE HTML><p><svg/>", "HTML page"),
    (b'<?xml version="1.0"?><Error>AccessDenied</Error>', "XML"),
    (b'{"body":{"error": 404}}', "JSON"),
    (b"Not found\n", "plain text"),
    (b"/9j/4AAQSkZJRg", "base64"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
    (b"\xff\xd8\xff\xe0\0\x10JFIF".decode(errors="replace").encode(), "saved as text"),
    (bytes(3000), "nothing but zeros"),
    (b"\1\2\3", "not an image in a known format"),
]


@pytest.mark.parametrize(("data", "words"), FOREIGN, ids=[words for _, words in FOREIGN])
def test_a_refusal_says_what_the_file_is(data, words, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(data)
    assert words in refusal(b"", tmp_path / "photo.jpg")
