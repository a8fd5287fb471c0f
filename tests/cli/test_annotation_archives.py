"""--annotations in a zip or a tar gives what the same files give unpacked."""

import shutil
from pathlib import Path

import pytest

from annotation_files import save_photo, voc_object, voc_text, write, write_coco
from support import run
from trees import snapshot


@pytest.fixture(autouse=True)
def dataset(in_empty_folder):
    for name in ["a.png", "b.png", "deep/c.png"]:
        save_photo(Path("in") / name)
    write(Path("set/yolo/a.txt"), "\ufeff1 0.25 0.5 0.2 0.4\r\n")
    write(Path("set/yolo/b.txt"), "")
    write(Path("set/yolo/deep/c.txt"), "0 0.5 0.5 0.1 0.1\n")
    write(Path("set/yolo/classes.txt"), "cat\ndog\n")
    for stem in ["a", "b", "deep/c"]:
        write(Path(f"set/voc/{stem}.xml"), voc_text(voc_object(stem[-1], 11, 21, 50, 60)))
    objects = dict.fromkeys(["a.png", "b.png", "deep/c.png"], [{"bbox": [9, 9, 30, 20]}])
    write_coco(Path("set/coco/train.json"), objects)


def flipped(annotations):
    options = ["--annotations-out", "out.json", "--annotations-format", "coco"]
    result = run("flip", "--horizontal", "in", "-o", "out/", "--annotations", annotations, *options)
    assert "warning" not in result.stderr
    return Path("out.json").read_text()


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_archive_and_a_path_inside_one(kind):
    shutil.make_archive("set", kind, "set")
    for inner in ["yolo", "voc/", "coco/train.json"]:
        assert flipped(f"set.{kind}/{inner}") == flipped(f"set/{inner}")
    shutil.make_archive("labels", kind, "set/yolo")
    assert flipped(f"labels.{kind}") == flipped("set/yolo")
    shutil.make_archive("coco", kind, "set/coco")
    assert flipped(f"coco.{kind}/train.json") == flipped("set/coco/train.json")


def test_failures_name_the_file():
    write(Path("set/yolo/a.txt"), "0 oops\n")
    shutil.make_archive("set", "zip", "set")
    shutil.make_archive("cut", "tar", "set/yolo")
    Path("cut.tar").write_bytes(Path("cut.tar").read_bytes()[:3000])
    for path, message in [
        ("set.zip/yolo", "set.zip/yolo/a.txt: line 1"),
        ("set.zip/coco", "name the .json file"),
        ("set.zip/coco/val.json", "set.zip/coco/val.json: No such file"),
        ("set.zip/yollo", "set.zip/yollo: it has no YOLO"),
        ("cut.tar", "cut.tar: "),
    ]:
        result = run("gray", "in", "-o", "out/", "--annotations", path, status=None)
        assert result.returncode != 0 and message in result.stderr, (path, result.stderr)


def test_resume_sees_a_new_archive_and_no_output_replaces_it():
    command = ["flip", "--vertical", "in", "--annotations", "set.zip/yolo"]
    shutil.make_archive("set", "zip", "set")
    run(*command, "-o", "out/")
    before = snapshot(Path("out"))
    write(Path("set/yolo/a.txt"), "0 0.1 0.1 0.05 0.05\n" * 2)
    shutil.make_archive("set", "zip", "set")
    run(*command, "-o", "out/", "--resume")
    assert snapshot(Path("out"))["a.txt"] != before["a.txt"]
    refusal = run(*command, "-o", "out/", "--manifest", "set.zip", status=2)
    assert "would replace an input" in refusal.stderr
