"""Reading annotations as people save them, matching them to images, and refusing bad ones."""

import json

import pytest

from annotation_files import (
    read_coco,
    read_yolo,
    save_photo,
    voc_object,
    voc_text,
    write,
    write_coco,
)
from support import run

BOX = {"bbox": [20, 10, 60, 40]}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_photo(tmp_path / "in/a.png")
    return tmp_path


def convert(source, status=0):
    conversion = ["--annotations", source, "--annotations-format", "yolo"]
    return run("convert", "in", *conversion, "-o", "out/", status=status).stderr


@pytest.mark.parametrize(
    "data",
    [
        b"\r\n 3\t0.25  .3 3e-1 0.4 \r\n\r\n",
        b"# class x y w h\n3.0 0.25 0.3 0.3 0.4",
        b"3, 0.25, 0.3, 0.3, 0.4\n",
        b"3;0,25;0,3;0,3;0,4\n",
        "3 0.25 0.3 0.3 0.4\n".encode("utf-16"),
        "3 0.25 0.3 0.3 0.4\n".encode("utf-8-sig"),
    ],
)
def test_yolo_is_read_however_it_was_saved(data, here):
    write(here / "labels/a.TXT", "").write_bytes(data)
    convert("labels")
    assert read_yolo(here / "out/a.txt") == [[3, 0.25, 0.3, 0.3, 0.4]]


def assert_fails_alone(here, source, *words):
    save_photo(here / "in/good.png")
    message = convert(source, status=3)
    assert all(word in message for word in words), message
    assert not list((here / "out").glob("a.*")) and (here / "out/good.txt").exists()


@pytest.mark.parametrize(
    "line, cause",
    [
        ("0 0.5 0.5 0.2", "3 numbers follow"),
        ("0 .1 .1 .2 .2 .3 .3 .4", "7 numbers follow"),
        ("cat 0.5 0.5 0.2 0.2", "'cat'"),
        ("-1 0.5 0.5 0.2 0.2", "'-1'"),
        ("0.5 0.5 0.5 0.2 0.2", "'0.5'"),
        ("0 0.5 nan 0.2 0.2", "'nan'"),
        ("0 50 30 20 20", "does not count pixels"),
        ("0 0.5 0.5 -0.2 0.2", "negative"),
    ],
)
def test_a_malformed_yolo_line_fails_its_item(line, cause, here):
    write(here / "labels/a.txt", f"0 0.5 0.5 0.2 0.2\n\n{line}\n")
    assert_fails_alone(here, "labels", "labels/a.txt: line 3", cause)


@pytest.mark.parametrize(
    "text, cause",
    [
        (None, "has no a.xml"),
        ("<annotation>\n<object>", "line 2: not valid XML"),
        ("<html/>", "<annotation>"),
        (voc_text("<object><name>a</name></object>"), "line 3: <object> has no <bndbox>"),
        (voc_text(voc_object("a", 1, "x", 5, 5)), "<ymin> holds 'x'"),
        (voc_text("", size=(400, 200)), "400x200"),
        (voc_text("<a>" * 40 + "</a>" * 40), "limit of 32 levels"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>', "entity"),
    ],
)
def test_a_bad_voc_file_fails_its_item(text, cause, here):
    write(here / "voc/good.xml", voc_text(voc_object("a", 1, 1, 5, 5), size=(0, 0)))
    if text:
        write(here / "voc/a.xml", text)
    assert_fails_alone(here, "voc", "a.xml", cause)


@pytest.mark.parametrize(
    "record, cause",
    [
        ({"bbox": [1, 2, 3]}, '"bbox"'),
        ({"bbox": [1, 2, 3, 1e99]}, '"bbox"'),
        (BOX | {"category_id": "cat"}, '"category_id"'),
        ({"segmentation": [[1, 2, 3, 4, 5, 6, 7]]}, '"segmentation"'),
        ({"segmentation": {"size": [100, 200], "counts": [5, 5]}}, "do not add up"),
        ({"segmentation": {"size": [2, 5], "counts": [5, 5]}}, "its mask is 5x2"),
        (BOX | {"keypoints": [1, 2]}, '"keypoints"'),
        (BOX | {"iscrowd": "maybe"}, '"iscrowd"'),
        ({"segments_info": []}, "panoptic"),
    ],
)
def test_a_bad_coco_record_fails_its_item(record, cause, here):
    write_coco(here / "in.json", {"a.png": [record], "good.png": [BOX]})
    assert_fails_alone(here, "in.json", "in.json: annotation 500", cause)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        ('{"images": [\n{"id": 1,', "line 2: the JSON is cut short"),
        ('{"images": [],\n\n"x": NaN}', "line 3: not valid JSON"),
        ('{"images": []} {}', "not valid JSON"),
        ('{"x": ' + "[" * 9999, "limit of 63 levels"),
        ('[{"image_id": 1}]', "detector's results"),
        ('{"shapes": []}', "not a COCO file"),
        ('{"images": [{"id": 1, "file_name": "a"}, {"id": 1, "file_name": "b"}]}', "same id"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_coco_file_stops_the_run_before_it_starts(text, cause, here):
    write(here / "in.json", text)
    message = convert("in.json", status=2)
    assert "in.json" in message and cause in message and not (here / "out").exists()


def test_coco_is_read_as_other_tools_write_it(here):
    record = {"image_id": "7", "category_id": "3", "bbox": ["20", 1e1, 60, 40], "segmentation": []}
    image = {"id": 7.0, "file_name": "C:\\data\\a.png", "width": "200", "height": 100.0}
    text = json.dumps({"annotations": [record], "images": [image]}, indent=1)
    (here / "in.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    convert("in.json")
    assert read_yolo(here / "out/a.txt") == [[3, 0.25, 0.3, 0.3, 0.4]]


def test_a_crowd_is_known_however_it_is_spelt(here):
    crowds, others = [1, "1", 1.0, True, "true", "True"], [0, "0", False, "FALSE", "", None]
    write_coco(here / "in.json", {"a.png": [BOX | {"iscrowd": each} for each in crowds + others]})
    run("convert", "in", "--annotations", "in.json", "--annotations-out", "out.json", "-o", "out/")
    assert [record["iscrowd"] for record in read_coco("out.json")["a.png"]] == [1] * 6 + [0] * 6


@pytest.mark.parametrize(
    "items, listed, matched",
    [
        (["x/1.png"], ["1.png"], {"x/1.png": 0}),
        (["1.png"], ["other/1.png", "in/1.png"], {"1.png": 1}),
        (["1.png"], ["http://host/x/1.png"], {"1.png": 0}),
        (["1.png"], ["1.jpg"], {"1.png": 0}),
        (["e\u0301.png"], ["\u00e9.png"], {"e\u0301.png": 0}),
        (["1.png", "1.jpg"], ["1.jpg"], {"1.jpg": 0}),
        (["1.png", "x/1.png"], ["1.png"], {"1.png": 0}),
        (["x/1.png"], ["y/1.png"], {}),
        (["x/1.png", "y/1.png"], ["1.png"], {}),
        (["1.png"], ["x/1.png", "y/1.png"], {}),
    ],
)
def test_file_names_match_only_where_nothing_else_could_be_meant(items, listed, matched, here):
    for name in items:
        save_photo(here / "in" / name)
    objects = {name: [BOX | {"place": place}] for place, name in enumerate(listed)}
    write_coco(here / "in.json", objects | {"a.png": []})
    files = ["--annotations", "in.json", "--annotations-out", "out.json"]
    run("convert", "in", *files, "-o", "out/", status=0 if len(matched) == len(items) else 3)
    assert {name: own[0]["place"] for name, own in read_coco("out.json").items() if own} == matched


def test_a_folder_of_two_kinds_or_of_none_is_refused(here):
    write(here / "labels/instances.json", "{}")
    assert "name the .json file" in convert("labels", status=2)
    write(here / "labels/README.txt", "hello")
    assert "none of its files" in convert("labels")
    write(here / "labels/a.xml", voc_text(voc_object("cat", 21, 11, 80, 50)))
    convert("labels")
    assert read_yolo(here / "out/a.txt") == [[0, 0.25, 0.3, 0.3, 0.4]]
    write(here / "labels/a.txt", "")
    assert "both .txt and .xml" in convert("labels", status=2)


@pytest.mark.parametrize("name", ["a.txt", "a.xml", "data.yaml"])
def test_one_file_of_yolo_or_voc_points_to_its_folder(name, here):
    write(here / name, "names: [cat]")
    assert "name the folder" in convert(name, status=2)


def test_a_quoted_category_id_still_matches_its_objects(here):
    objects = {"a.png": [BOX | {"category_id": "7"}]}
    write_coco(here / "in.json", objects, categories=[{"id": "7", "name": "cat"}])
    run("convert", "in", "--annotations", "in.json", "--annotations-out", "out.json", "-o", "out/")
    document = json.loads((here / "out.json").read_text())
    assert document["annotations"][0]["category_id"] == document["categories"][0]["id"] == "7"
