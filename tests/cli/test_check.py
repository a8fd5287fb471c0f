"""check: damage, oddities, copies and leaks."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from support import data_folder, noise, run
from terminals import on_terminal
from trees import save

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def check(*args, status=3, **options):
    return json.loads(run("check", "--json", *args, status=status, **options).stdout)


def kinds(report):
    return [(finding["name"], finding["kind"]) for finding in report["findings"]]


def copies(report):
    findings = (finding for finding in report["findings"] if "original" in finding)
    return {f["path"]: (f["kind"], f["original"]["path"]) for f in findings}


def printed(which, *args, status=3):
    return run("check", "--print", which, *args, status=status).stdout.decode().splitlines()


def picture(seed, size=(160, 120)):
    """Blobs of colour."""
    return np.asarray(Image.fromarray(noise(12, 12, seed=seed)).resize(size, Image.BICUBIC))


def turned(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return exif


def make_odd_files():
    save(Path("in/plain.JPG"), picture(0))
    save(Path("in/png.jpg"), picture(1), format="PNG")
    save(Path("in/rotated.jpg"), picture(2), exif=turned(6))
    save(Path("in/deep.png"), noise(40, 40, 1, np.uint16))
    save(Path("in/tiny.png"), picture(3, (31, 99)))
    Image.fromarray(picture(4)).convert("CMYK").save("in/cmyk.jpg")
    Path("in/endless.jpg").write_bytes(Path("in/plain.JPG").read_bytes()[:-2])


def test_odd_files_are_notes_and_stay_good():
    make_odd_files()
    assert kinds(check("in", status=0)) == [
        ("cmyk.jpg", "cmyk"),
        ("deep.png", "16-bit"),
        ("endless.jpg", "blemish"),
        ("png.jpg", "wrong-extension"),
        ("rotated.jpg", "rotated"),
        ("tiny.png", "tiny"),
    ]
    assert check("in", "--min-side", 31, status=0)["kinds"]["tiny"] == 0
    assert printed("bad", "in", status=0) == []
    assert len(printed("good", "in", status=0)) == 7


def test_what_cannot_be_read_is_bad():
    save(Path("in/good.png"), picture(0))
    Path("in/cut.png").write_bytes(Path("in/good.png").read_bytes()[:-50])
    Path("in/page.jpg").write_text("<!DOCTYPE html><html>Not found</html>")

    report = check("in")
    assert kinds(report) == [("cut.png", "damaged"), ("page.jpg", "unreadable")]
    assert (report["count"], report["good"], report["bad"], report["complete"]) == (3, 1, 2, True)
    assert printed("bad", "in") == ["in/cut.png", "in/page.jpg"]
    assert printed("good", "in") == ["in/good.png"]
    assert check("in/cut.png", "in/page.jpg")["bad"] == 2
    assert check("in", "--strict", status=1)["complete"] is False


def test_duplicates_have_all_the_same_bytes():
    save(Path("in/a.bmp"), noise(700, 700))
    data = Path("in/a.bmp").read_bytes()
    for name in "bc":
        Path(f"in/{name}.bmp").write_bytes(data)
    for place in (100, 2**20 + 3, len(data) - 1):
        changed = bytearray(data)
        changed[place] ^= 1
        Path(f"in/{place}.bmp").write_bytes(changed)

    assert check("in", status=0)["findings"] == []
    assert copies(check("in", "--duplicates")) == {
        "in/b.bmp": ("duplicate", "in/a.bmp"),
        "in/c.bmp": ("duplicate", "in/a.bmp"),
    }


def test_near_copies_lose_to_the_largest():
    for seed in range(8):
        save(Path(f"in/{seed}-small.jpg"), picture(seed, (75, 61)), quality=50)
        save(Path(f"in/{seed}-whole.png"), picture(seed))
    shutil.copy("in/0-small.jpg", "in/twin.jpg")
    save(Path("in/deep.png"), np.uint16(Image.fromarray(picture(1, (80, 60))).convert("L")) * 257)

    expected = {f"in/{n}-small.jpg": ("near-duplicate", f"in/{n}-whole.png") for n in range(8)}
    expected["in/twin.jpg"] = ("near-duplicate", "in/0-whole.png")
    expected["in/deep.png"] = ("near-duplicate", "in/1-whole.png")
    report = check("in", "--near", 6, "-j1")
    assert copies(report) == expected
    assert check("in", "--near", 6, "-j4", env={"IMGPRE_CPU": "c"}) == report


@pytest.mark.parametrize("orientation", range(2, 9))
def test_pictures_are_compared_upright(orientation):
    save(Path("in/stored.png"), picture(0), exif=turned(orientation))
    save(Path("in/upright.png"), np.asarray(ImageOps.exif_transpose(Image.open("in/stored.png"))))
    assert check("in", "--near", 1)["kinds"]["near-duplicate"] == 1
    assert check("in", "--near", 6, "--no-orient", status=0)["bad"] == 0


def test_flat_and_nearly_blank_images_are_not_near_each_other():
    ramp = np.tile(np.arange(200, dtype=np.uint8), (200, 1))
    for index in range(6):
        page = Image.new("L", (200, 200), 255)
        ImageDraw.Draw(page).rectangle((90, 90, 100 + index, 104), fill=0)
        save(Path(f"in/mark{index}.png"), np.asarray(page))
        save(Path(f"in/flat{index}.jpg"), np.full((50, 50), 40 * index, np.uint8))
        save(Path(f"in/ramp{index}.png"), ramp + index)
        save(Path(f"in/speck{index}.png"), noise(2, 2, seed=index))
    shutil.copy("in/flat0.jpg", "in/flat9.jpg")

    report = check("in", "--near", 10)
    assert copies(report) == {"in/flat9.jpg": ("duplicate", "in/flat0.jpg")}
    assert report["flat"] == 25


def test_real_photos_match_their_copies_and_nothing_else():
    photos = data_folder("photos")
    expected = {}
    for index, path in enumerate(sorted(photos.rglob("*.JPEG"))[::8]):
        photo = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        copy = photo.resize((photo.width // 2, photo.height // 2)) if index % 2 else photo
        save(Path(f"in/{index}.jpg"), np.asarray(copy), quality=40)
        expected[f"in/{index}.jpg"] = ("leak", str(path))

    assert copies(check("in", "--near", 6, "--against", photos)) == expected
    assert check(photos, "--near", 6, status=0)["bad"] == 0


def test_leaks():
    for seed in range(3):
        save(Path(f"train/{seed}.png"), picture(seed))
    shutil.copy("train/0.png", "train/again.png")
    save(Path("val/larger.jpg"), picture(1, (320, 240)))
    for name in ("new", "new2"):
        save(Path(f"val/{name}.png"), picture(9))
    shutil.copy("train/0.png", "val/same.png")

    leak = {"val/same.png": ("leak", "train/0.png")}
    assert copies(check("val", "--against", "train")) == leak
    report = check("val", "--against", "train", "--near", 6)
    assert copies(report) == {
        **leak,
        "val/larger.jpg": ("leak", "train/1.png"),
        "val/new2.png": ("duplicate", "val/new.png"),
    }
    assert (report["count"], report["good"]) == (4, 1)
    assert "--against: nowhere" in run("check", "val", "--against", "nowhere", status=2).stderr


def test_removing_the_bad_never_removes_the_last_copy():
    save(Path("in/b.png"), picture(0))
    os.symlink("b.png", "in/a.png")
    os.link("in/b.png", "in/c.png")
    os.symlink("in", "alias")
    assert printed("bad", "--duplicates", "in") == ["in/a.png", "in/c.png"]
    assert printed("bad", "--duplicates", "in/b.png", "alias/b.png", status=0) == []
    assert printed("bad", "--duplicates", "in/a.png", "in/a.png", status=0) == []
    assert printed("good", "--duplicates", "in/b.png", "in/b.png", status=0) == ["in/b.png"]

    os.remove("in/c.png")
    os.mkdir("links")
    os.symlink("../in/b.png", "links/b.png")
    for other_set in ("in", "links"):
        assert printed("bad", "in/b.png", "--against", other_set) == []
        assert printed("good", "in/b.png", "--against", other_set) == []


def test_printed_paths_are_exact_and_cannot_be_misread():
    names = [b"-rf.jpg", b"a\nb.jpg", b"\xff\x1b.jpg"]
    for name in names:
        os.close(os.open(name, os.O_CREAT))
    listing = run("check", "--print", "bad", "-0", "--", *names, status=3).stdout
    assert listing == b"./" + b"\0".join(names) + b"\0"

    result = run("check", "--print", "bad", names[1], status=1)
    assert (result.stdout, "add -0" in result.stderr) == (b"", True)
    assert check(".")["findings"][2]["path_hex"] == (b"./" + names[2]).hex()
    assert b"\x1b" not in run("check", ".", status=3).stdout


def test_archives_and_streams():
    for name in "ab":
        save(Path(f"in/{name}.png"), picture(0))
    with tarfile.open("set.tar.gz", "w:gz") as archive:
        archive.add("in")
    stream = Path("set.tar.gz").read_bytes()

    assert printed("bad", "--duplicates", "set.tar.gz") == ["set.tar.gz/in/b.png"]
    (finding,) = check("--duplicates", stdin=stream)["findings"]
    assert (finding["name"], finding["original"]["name"]) == ("in/b.png", "in/a.png")
    assert check("in", "--against", "set.tar.gz")["kinds"]["leak"] == 2
    run("check", "--print", "bad", stdin=stream, status=2)


def test_a_terminal_gets_every_problem_but_only_some_notes():
    for index in range(15):
        save(Path(f"in/small{index}.png"))
        Path(f"in/void{index}.png").touch()

    shown = on_terminal("check", "in")
    assert (shown.count("in/small"), shown.count("in/void")) == (10, 15)
    assert "damaged 15" in shown
    assert "tiny 15" in shown
    assert run("check", "in", status=3).stdout.count(b"in/small") == 15


def test_a_path_that_could_not_be_read_is_not_printed_for_removal():
    save(Path("in/sub/a.png"))
    Path("in/empty.png").touch()
    Path("in/dangling.png").symlink_to("gone.png")
    listing = b"in/sub\nin/sub/a.png\nin/empty.png\nin/dangling.png\n"
    result = run("check", "--print", "bad", "-T", "-", stdin=listing, status=3)
    assert result.stdout == b"in/empty.png\nin/dangling.png\n"
    assert "may be sound: 1" in result.stderr


def test_a_sound_file_that_we_cannot_read_is_not_printed_for_removal():
    save(Path("in/large.png"), picture(0, (200, 200)))
    save(Path("in/drawing.jpg"), picture(0), format="PCX")
    save(Path("in/animal.jpg"), picture(0), format="SGI")
    save(Path("in/texture.png"), picture(0), format="TGA")
    np.save("in/complex.npy", np.zeros((4, 4), np.complex64))
    for name, data in {
        "map.jp2": b"\0\0\0\x0cjP  \r\n\x87\n" + bytes(20),
        "pointer.png": b"version https://git-lfs.github.com/spec/v1\n",
        "unknown.tga": b"\0\0\2" + bytes(20),
        "notes.txt": b"my notes",
        "page.jpg": b"<html>404</html>",
        "noise.jpg": b"\1\2\3" * 9,
        "cut.png": Path("in/large.png").read_bytes()[:30],
    }.items():
        Path("in", name).write_bytes(data)
    paths = sorted(Path("in").iterdir())
    result = run("check", "--print", "bad", "--max-pixels", 30000, *paths, status=3)
    assert result.stdout == b"in/cut.png\nin/noise.jpg\nin/page.jpg\n"
    assert "may be sound: 9" in result.stderr


def test_the_manifest_cannot_replace_an_image_of_the_other_set():
    save(Path("val/a.png"))
    save(Path("train/b.png"), seed=1)
    before = Path("train/b.png").read_bytes()
    run("check", "val", "--against", "train", "--manifest", "train/b.png", status=2)
    assert Path("train/b.png").read_bytes() == before


def test_the_last_line_counts_bad_annotations_as_failed():
    Path("labels").mkdir()
    for name, line in [("a", "0 0.5 0.5 0.2 0.2"), ("b", "0 0.5 oops")]:
        save(Path(f"in/{name}.png"), noise(40, 40))
        Path(f"labels/{name}.txt").write_text(line)
    result = run("check", "in", "--annotations", "labels", status=3)
    assert "1 done, 0 skipped, 1 failed" in result.stderr
