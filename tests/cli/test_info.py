"""info: what headers say."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import noise, npy_bytes, run
from terminals import on_terminal
from trees import make_classes, save

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def info(*args, **options):
    return json.loads(run("info", "--json", *args, **options).stdout)


def pick(entry, keys):
    return tuple(entry[key] for key in keys.split())


@pytest.mark.parametrize(
    ("mode", "name", "expected"),
    [
        ("RGB", "a.jpg", ("jpeg", 3, 8, 8, "rgb")),
        ("CMYK", "a.jpg", ("jpeg", 3, 8, 8, "cmyk")),
        ("1", "a.png", ("png", 1, 8, 1, "gray")),
        ("LA", "a.png", ("png", 2, 8, 8, "gray+alpha")),
        ("I;16", "a.png", ("png", 1, 16, 16, "gray")),
        ("P", "a.bmp", ("bmp", 3, 8, 8, "palette")),
        ("RGBA", "a.webp", ("webp", 4, 8, 8, "rgba")),
        ("F", "a.tif", ("tiff", 1, 32, 32, "gray")),
    ],
)
def test_images(mode, name, expected):
    image = Image.new(mode, (30, 20))
    if mode == "P":
        image.putpalette(noise(256, 1).tobytes())
    image.save(name)

    (entry,) = info(name)
    assert pick(entry, "format channels depth stored_depth color") == expected
    assert pick(entry, "width height orientation bytes") == (30, 20, 1, Path(name).stat().st_size)


def test_the_size_is_upright_unless_no_orient():
    exif = Image.Exif()
    exif[0x112] = 6
    save(Path("a.jpg"), exif=exif)
    assert pick(info("a.jpg")[0], "width height orientation") == (9, 12, 6)
    assert pick(info("a.jpg", "--no-orient")[0], "width height orientation") == (12, 9, 6)


def test_only_the_header_is_read_and_no_size_is_too_large():
    save(Path("a.jpg"))
    data = bytearray(Path("a.jpg").read_bytes())
    frame = data.index(b"\xff\xc0")
    data[frame + 5 : frame + 9] = (60000).to_bytes(2, "big") * 2
    assert pick(info(stdin=bytes(data))[0], "width height path") == (60000, 60000, None)


@pytest.mark.parametrize(
    ("shape", "dtype", "name"),
    [((), "f4", "f32"), ((5,), "i8", "i64"), ((0, 3, 2, 2), "f2", "f16"), ((2,) * 5, "f8", "f64")],
)
def test_arrays_of_any_rank(shape, dtype, name):
    np.save("x.npy", np.zeros(shape, dtype))
    for entry in info("x.npy") + info(stdin=npy_bytes(np.zeros(shape, dtype))):
        assert pick(entry, "format shape dtype recipe") == ("npy", list(shape), name, None)
        assert "width" not in entry


def test_an_array_may_be_an_image_too():
    (entry,) = info(stdin=npy_bytes(noise(5, 4)))
    assert pick(entry, "shape width height channels") == ([4, 5, 3], 5, 4, 3)


@pytest.mark.parametrize("name", ["x.npy", "x.safetensors", "x.raw"])
def test_a_tensor_and_its_recipe(name):
    make_classes(Path("in"))
    run("flip", "--vertical", "+", "tensorize", "--dtype=f16", "--labels=dirs", "in", "-o", name)
    recipe = json.loads(Path(f"{name}.json").read_text())["recipe"]

    (entry,) = info(name)
    assert pick(entry, "format shape dtype recipe") == (name[2:], [6, 3, 9, 12], "f16", recipe)
    assert pick(entry, "layout classes items failed") == ("nchw", ["cat", "dog"], 6, 0)
    table = run("info", name).stdout.decode()
    assert all(text in table for text in ["6x3x9x12", "f16", recipe, "cat, dog"])


def test_key_picks_a_tensor():
    make_classes(Path("in"))
    run("tensorize", "--labels", "dirs", "in", "-o", "x.safetensors")
    assert pick(info("x.safetensors", "--key", "labels")[0], "shape dtype") == ([6], "i64")


def test_a_sidecar_of_another_tensor_is_not_believed():
    make_classes(Path("in"))
    run("tensorize", "in", "-o", "x.npy")
    np.save("x.npy", np.zeros(3))
    result = run("info", "--json", "x.npy")
    assert json.loads(result.stdout)[0]["recipe"] is None
    assert "sidecar" in result.stderr


def test_a_bin_is_an_image_if_its_bytes_say_so():
    save(Path("a.bin"), format="PNG")
    Path("b.bin").write_bytes(bytes(12))
    result = run("info", "--json", "a.bin", "b.bin", status=3)
    image, raw = json.loads(result.stdout)
    assert (image["format"], raw["status"]) == ("png", "failed")
    assert f"imgpre: b.bin: {raw['error']}\n" in result.stderr
    assert raw["error"].startswith("it has no header")


def test_json_is_whole_even_if_the_run_fails():
    Path("a.jpg").touch()
    assert [entry["status"] for entry in info("a.jpg", "a.jpg", "--strict", status=1)] == ["failed"]


def test_any_name_is_safe_and_the_table_lines_up():
    save(Path("a.png"))
    names = sorted([b'"\\.png', b"a\nb.png", b"\x1b[2J.png", b"\xff.png", "\u732b.png".encode()])
    os.mkdir("in")
    for name in names:
        shutil.copy("a.png", b"in/" + name)

    exact = [bytes.fromhex(e.get("name_hex") or e["name"].encode().hex()) for e in info("in")]
    assert exact == names
    heading, *rows = run("info", "in").stdout.decode().splitlines()
    assert [row.index("in/") for row in rows] == [heading.index("name")] * len(names)
    assert "\x1b" not in "".join(rows)


def test_items_in_an_archive():
    make_classes(Path("in"), count=1)
    with tarfile.open("a.tar", "w") as archive:
        archive.add("in/cat", "cat")
    assert pick(info("a.tar")[0], "name path archive width") == ("cat/00.png", None, "a.tar", 12)


def test_terminals():
    make_classes(Path("in"))
    run("tensorize", "--preset", "imagenet", "in", "-o", "x.npy")
    narrow = on_terminal("info", "in", "x.npy", columns=32)
    assert max(map(len, narrow.splitlines())) <= 32
    assert "size 12x9" in narrow
    assert "\x1b" not in narrow
    assert "\x1b[1m" in on_terminal("info", "in", NO_COLOR="")
