"""Boxes, polygons, masks and keypoints through the steps, and into each kind of output."""

import json
import tarfile
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from annotation_files import (
    HEIGHT,
    WIDTH,
    decode_runs,
    encode_runs,
    mask_box,
    read_coco,
    read_voc,
    read_yolo,
    save_photo,
    voc_box,
    voc_object,
    voc_text,
    write,
    write_coco,
)
from support import read_json_lines, run

LETTERBOX = "resize --fit 100 + pad --size 100"
BOX = {"bbox": [20, 10, 60, 40]}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_photo(tmp_path / "in/a.png")
    return tmp_path


def imgpre(line, **options):
    return run(*line.split(), **options)


def follow(here, chain, *objects, **more):
    write_coco(here / "in.json", {"a.png": objects}, **more)
    imgpre(f"{chain} in --annotations in.json --annotations-out out.json -o out/")
    return read_coco("out.json")["a.png"]


def test_a_letterbox_moves_yolo_boxes_and_mirrors_the_tree(here):
    save_photo(here / "in/deep/b.v2.jpg")
    write(here / "labels/deep/b.v2.txt", "3 0.25 0.3 0.3 0.4\n0 0.5 0.5 1 1 0.875\n")
    write(here / "labels/classes.txt", "label\nb\nc\nd\n")
    imgpre(f"{LETTERBOX} in --annotations labels --annotations-out out/labels -o out/images/")
    moved = "3 0.25 0.4 0.3 0.2\n0 0.5 0.5 1 0.5 0.875\n"
    assert (here / "out/labels/deep/b.v2.txt").read_text() == moved
    assert (here / "out/labels/a.txt").read_text() == ""
    assert (here / "out/labels/classes.txt").read_text() == "label\nb\nc\nd\n"
    assert not list((here / "out/images").rglob("*.txt"))


def test_coco_keeps_ids_and_all_that_is_unknown(here):
    extra = {"id": 2**62 + 1, "note": {"é": [1.0, None, 'a"b']}, "area": 1000, "iscrowd": 1}
    top = {"info": {"year": 2017}, "licenses": [{"id": 1}], "own": 5}
    categories = [{"id": 7, "name": "cat", "colour": [1, 2]}, {"id": 90, "name": "unused"}]
    caption = {"caption": "a cat"}
    box, text = follow(here, LETTERBOX, BOX | extra, caption, categories=categories, **top)
    ids = {"image_id": 100, "category_id": 7}
    assert box == extra | ids | {"bbox": [10, 30, 30, 20], "area": 250}
    assert text == caption | ids | {"id": 501}
    document = json.loads((here / "out.json").read_text())
    assert {key: document[key] for key in top} == top and document["categories"] == categories
    assert document["images"] == [{"id": 100, "file_name": "a.png", "width": 100, "height": 100}]


def test_voc_counts_from_one_and_keeps_parts_and_unknown_elements(here):
    more = f"<truncated>0</truncated><part><name>head</name>{voc_box(1, 1, 10, 10)}</part>"
    cat = voc_object("c &amp; d", 1, 1, 50, 20, more=f'{more}<own k="&lt;"><x>1</x></own>')
    write(here / "voc/a.xml", voc_text(f"<source><db>x</db></source>{cat}"))
    imgpre("flip --horizontal + crop --box 160,0,40,100 in --annotations voc -o out/")
    assert read_voc("out/a.xml") == [("c & d", 1, 1, 40, 20)]
    assert read_voc("out/a.xml", "part") == [("head", 31, 1, 40, 10)]
    root = ElementTree.parse("out/a.xml")
    texts = ["filename", "size/width", "source/db", "object/truncated", "object/own/x"]
    assert [root.findtext(path) for path in texts] == ["a.png", "40", "x", "1", "1"]
    assert root.find("object/own").get("k") == "<"


@pytest.mark.parametrize("source", ["coco", "yolo", "voc"])
@pytest.mark.parametrize("target", ["coco", "yolo", "voc"])
def test_each_format_converts_to_each(source, target, here):
    categories = [{"id": 0, "name": "ant"}, {"id": 1, "name": "cat"}]
    write_coco(here / "coco", {"a.png": [BOX | {"category_id": 1}]}, categories=categories)
    write(here / "yolo/a.txt", "1 0.25 0.3 0.3 0.4\n")
    write(here / "yolo/classes.txt", "ant\ncat\n")
    write(here / "voc/a.xml", voc_text(voc_object("cat", 21, 11, 80, 50)))
    write(here / "voc/other.xml", voc_text(voc_object("ant", 1, 1, 2, 2)))
    conversion = f"--annotations {source} --annotations-format {target} --annotations-out new"
    imgpre(f"{LETTERBOX} in {conversion} -f jpg -o out/")
    if target == "coco":
        (record,) = read_coco("new")["a.jpg"]
        assert (record["category_id"], record["bbox"], record["area"]) == (1, [10, 30, 30, 20], 600)
        assert json.loads((here / "new").read_text())["categories"] == categories
    elif target == "yolo":
        assert read_yolo(here / "new/a.txt") == [[1, 0.25, 0.4, 0.3, 0.2]]
        assert (here / "new/classes.txt").read_text() == "ant\ncat\n"
    else:
        assert read_voc("new/a.xml") == [("cat", 11, 31, 40, 50)]
        assert ElementTree.parse("new/a.xml").findtext("filename") == "a.jpg"


def test_yolo_lines_are_all_of_one_kind_and_crowds_are_left_out(here):
    pieces = {"segmentation": [[0, 0, 20, 0, 0, 10], [100, 50, 100, 60, 120, 50]]}
    write_coco(here / "in.json", {"a.png": [BOX, pieces, BOX | {"iscrowd": 1}]})
    result = imgpre("convert in --annotations in.json --annotations-format yolo -o out/")
    box, tied = read_yolo(here / "out/a.txt")
    assert box == [7, 0.1, 0.1, 0.4, 0.1, 0.4, 0.5, 0.1, 0.5]
    x, y = np.reshape(tied[1:], (-1, 2)).T * [[WIDTH], [HEIGHT]]
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(200)
    assert "crowd" in result.stderr


@pytest.mark.parametrize("cut", ["crop --box 50,0,100,100", "affine --translate=-50,0 --size 100"])
def test_what_was_cut_away_does_not_come_back_with_a_pad(cut, here):
    keypoints = {"keypoints": [30, 20, 2, 70, 20, 1], "num_keypoints": 2}
    gone = {"bbox": [160, 10, 20, 20]}
    (record,) = follow(here, f"{cut} + pad --size 200x100", BOX | keypoints, gone)
    assert record["bbox"] == [50, 10, 30, 40]
    assert (record["keypoints"], record["num_keypoints"]) == ([0, 0, 0, 70, 20, 1], 1)


@pytest.mark.parametrize("least, widths", [("", [10, 50]), (0, [9, 10, 50]), (0.5, [50]), (1, [])])
def test_objects_with_too_little_left_are_dropped_and_counted(least, widths, here):
    boxes = [{"bbox": [x, 0, 100, 10]} for x in (100, 91, 90, 50)]
    write_coco(here / "in.json", {"a.png": boxes})
    option = f"--min-visible={least}" * (least != "")
    files = "--annotations in.json --annotations-out out.json --manifest m.jsonl"
    result = imgpre(f"crop --box 0,0,100,100 in {files} {option} -o out/")
    assert [record["bbox"][2] for record in read_coco("out.json")["a.png"]] == widths
    assert f"dropped {4 - len(widths)} of 4 objects" in result.stderr
    (line,) = read_json_lines("m.jsonl")
    assert (line["objects"], line["objects_dropped"]) == (len(widths), 4 - len(widths))


def test_a_rotated_box_comes_from_its_polygon(here):
    square = {"bbox": [80, 30, 40, 40]}
    diamond = square | {"segmentation": [[100, 30, 120, 50, 100, 70, 80, 50]]}
    loose, tight = follow(here, "affine --rotate 45", square, diamond)
    for record, side in [(loose, 40 * 2**0.5), (tight, 20 * 2**0.5)]:
        expected = [100 - side / 2, 50 - side / 2, side, side]
        assert record["bbox"] == pytest.approx(expected, abs=1e-3)


def test_a_run_length_mask_moves_as_its_pixels(here):
    mask = np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.3
    chain = "crop --box 30,20,90,50 + affine --rotate 90 --expand + pad --size 60x100"
    (record,) = follow(here, chain, {"segmentation": encode_runs(mask)})
    expected = np.pad(np.rot90(mask[20:70, 30:120]), 5)
    np.testing.assert_array_equal(decode_runs(record["segmentation"]), expected)
    assert (record["bbox"], record["area"]) == (mask_box(expected), expected.sum())


@pytest.mark.parametrize(
    "flips, expected",
    [
        ("--horizontal", [170, 20, 2, 150, 30, 1, 160, 30, 2]),
        ("--vertical", [30, 80, 2, 50, 70, 1, 40, 70, 2]),
        ("--horizontal --vertical", [170, 80, 2, 160, 70, 2, 150, 70, 1]),
    ],
)
def test_a_mirror_swaps_left_and_right(flips, expected, here):
    categories = [{"id": 7, "name": "cat", "keypoints": ["nose", "left_ear", "right_ear"]}]
    cat = BOX | {"keypoints": [30, 20, 2, 40, 30, 2, 50, 30, 1]}
    assert follow(here, f"flip {flips}", cat, categories=categories)[0]["keypoints"] == expected


@pytest.mark.parametrize("seen", [[2], []])
@pytest.mark.parametrize("names", ["1,0", "l_ear,r_ear"])
def test_yolo_keypoints_are_mirrored_only_if_they_are_named(names, seen, here):
    line = [0, 0.5, 0.5, 0.5, 0.5, 0.3, 0.4, *seen, 0.6, 0.7, *seen]
    write(here / "labels/a.txt", " ".join(map(str, line)))
    flip = "flip --horizontal in --annotations labels -o out/"
    if seen:
        assert "--keypoints" in imgpre(flip, status=1).stderr
    imgpre(f"{flip} --keypoints {names}")
    assert read_yolo(here / "out/a.txt") == [[*line[:5], 0.4, 0.7, *seen, 0.7, 0.4, *seen]]


def test_seventeen_keypoints_are_taken_for_a_persons_with_a_warning(here):
    write(here / "labels/a.txt", "0 .5 .5 1 1" + "".join(f" .25 {i / 20} 2" for i in range(17)))
    assert "17 keypoints" in imgpre("flip --horizontal in --annotations labels -o out/").stderr
    order = [round(y * 20) for y in read_yolo(here / "out/a.txt")[0][6::3]]
    assert order == [0, *(i + 1 if i % 2 else i - 1 for i in range(1, 17))]


@pytest.mark.parametrize(
    "size, box", [((200, 100), [20, 10, 60, 40]), ((100, 200), [50, 20, 40, 60])]
)
def test_annotations_may_fit_the_image_as_stored_or_as_shown(size, box, here):
    exif = Image.Exif()
    exif[0x0112] = 6
    save_photo(here / "in/a.png", exif=exif)
    assert follow(here, "convert", {"bbox": box}, size=size)[0]["bbox"] == [50, 20, 40, 60]


@pytest.mark.parametrize("before", ["", "crop --box 40,40,640,640 + "])
def test_fast_decoding_moves_them_alike(before, here):
    save_photo(here / "big/a.jpg", 803, 801)
    write(here / "labels/a.txt", "0 0.5 0.5 0.9 0.95\n1 0.2 0.3 0.1 0.1\n")
    for out in ["exact/", "fast/ --fast-decode"]:
        imgpre(f"{before}resize --size 40 + pad --size 60 big --annotations labels -o {out}")
    fast, exact = read_yolo(here / "fast/a.txt"), read_yolo(here / "exact/a.txt")
    np.testing.assert_allclose(fast, exact, atol=1e-6)


def test_each_tile_has_its_own_objects(here):
    write_coco(here / "in.json", {"a.png": [{"bbox": [40, 10, 30, 20], "note": 1}]})
    files = "--annotations in.json --annotations-out tiles.json"
    result = imgpre(f"tile --size 100 --overlap 50 + pad --size 120 in {files} -o tiles/")
    boxes = {name: [r["bbox"] for r in own] for name, own in read_coco("tiles.json").items()}
    assert boxes == {
        "a_x0_y0.png": [[50, 20, 30, 20]],
        "a_x50_y0.png": [[10, 20, 20, 20]],
        "a_x100_y0.png": [],
    }
    assert sorted(boxes) == sorted(path.name for path in (here / "tiles").glob("*.png"))
    assert "dropped" not in result.stderr


def four_images(here):
    """a has two objects, b none, c is damaged, and d has one."""
    save_photo(here / "in/b.png")
    (here / "in/c.png").write_bytes((here / "in/a.png").read_bytes()[:-999])
    save_photo(here / "in/d.png")
    dog = {"bbox": [0, 0, 200, 100], "category_id": 3}
    write_coco(here / "in.json", {"a.png": [BOX, dog], "b.png": [], "c.png": [BOX], "d.png": [BOX]})


def assert_tensors_of_four_images(stem):
    boxes, labels, offsets = (
        np.load(f"{stem}.{n}.npy") for n in ("boxes", "box_labels", "box_offsets")
    )
    assert (boxes.dtype, labels.dtype, offsets.dtype) == (np.float32, np.int64, np.int64)
    assert boxes.tolist() == [[10, 30, 40, 50], [0, 25, 100, 75], [10, 30, 40, 50]]
    assert (labels.tolist(), offsets.tolist()) == ([7, 3, 7], [0, 2, 2, 3])


def test_tensors_have_boxes_labels_and_offsets(here):
    four_images(here)
    imgpre(f"{LETTERBOX} + tensorize in --annotations in.json -o x.npy", status=3)
    assert_tensors_of_four_images("x")


@pytest.mark.parametrize("route", ["shard", "stream", "unpacked"])
def test_shards_carry_annotations_that_are_read_back(route, here):
    four_images(here)
    (here / "in/c.png").unlink()
    imgpre("resize --fit 100 + pack in --annotations in.json -o s-%d.tar")
    with tarfile.open("s-0.tar") as shard:
        member = json.load(shard.extractfile("000000000.annotations.json"))
    assert member["annotations"][0]["bbox"] == [10, 5, 30, 20]
    imgpre("unpack s-0.tar -o loose/")
    source = {"shard": "s-0.tar", "stream": "-", "unpacked": "loose --annotations loose"}[route]
    stdin = (here / "s-0.tar").read_bytes()
    imgpre(f"pad --size 100 + tensorize {source} -o x.npy", stdin=stdin)
    assert_tensors_of_four_images("x")

    imgpre(f"pad --size 100 {source} --annotations-out out.json -o out/", stdin=stdin)
    assert [len(records) for records in read_coco("out.json").values()] == [2, 0, 1]
    names = {c["id"]: c["name"] for c in json.loads((here / "out.json").read_text())["categories"]}
    assert names == {7: "cat", 3: "dog"}


@pytest.mark.parametrize("chain", [LETTERBOX, "tile --size 100"])
def test_parts_and_resumed_runs_give_whole_files(chain, here):
    four_images(here)
    (here / "in/c.png").unlink()
    job = f"{chain} in --annotations in.json --annotations-out"
    imgpre(f"{job} whole.json -o out/")
    whole = (here / "whole.json").read_text()

    next((here / "out").glob("b*.png")).unlink()
    assert "skipped" in imgpre(f"{job} resumed.json -o out/ --resume").stderr
    assert (here / "resumed.json").read_text() == whole

    for part in range(2):
        imgpre(f"{job} joined.json -o parts/ --part {part}/2")
    shares = [read_coco(path) for path in sorted(here.glob("joined*.json"))]
    assert len(shares) == 2 and [*shares[0], *shares[1]] == [*read_coco("whole.json")]
    run("merge", *here.glob("joined.*.json"), "-o", "joined.json")
    assert json.loads((here / "joined.json").read_text()) == json.loads(whole)


def test_resuming_writes_a_missing_label_file(here):
    write(here / "labels/a.txt", "3 0.25 0.3 0.3 0.4\n")
    job = f"{LETTERBOX} in --annotations labels --annotations-out new -o out/ --resume"
    imgpre(job)
    (here / "new/a.txt").unlink()
    imgpre(job)
    assert read_yolo(here / "new/a.txt") == [[3, 0.25, 0.4, 0.3, 0.2]]


def test_the_input_annotations_are_never_replaced(here):
    text = write_coco(here / "in.json", {"a.png": [BOX]}).read_text()
    write(here / "labels/a.txt", "3 0.25 0.3 0.3 0.4\n")
    for source in ["in.json", "labels"]:
        job = f"{LETTERBOX} in --annotations {source} --annotations-out ./{source} -o out/"
        assert "input" in imgpre(job, status=2).stderr
    assert (here / "in.json").read_text() == text
    assert (here / "labels/a.txt").read_text() == "3 0.25 0.3 0.3 0.4\n"


@pytest.mark.parametrize(
    "partner, text, option",
    [
        ("set/images/a.txt", "0 0.5 0.5 0.2 0.2\n", "--annotations"),
        ("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n", "--annotations"),
        ("set/Annotations/a.xml", voc_text(""), "--annotations"),
        ("set/images/_annotations.coco.json", "{}", "--annotations"),
        ("set/masks/a.png", "", "--masks"),
        ("set/images/a.txt", "2 cats on a sofa\n", None),
    ],
)
def test_a_geometric_chain_warns_of_what_it_leaves_stale(partner, text, option, here):
    save_photo(here / "set/images/a.png")
    write(here / partner, text)
    warning = imgpre(f"{LETTERBOX} set/images -o out/").stderr
    assert ("no longer fit" in warning) == bool(option)
    assert not option or f"give {option}" in warning
    assert "no longer fit" not in imgpre("gray set/images -o gray/").stderr


def test_check_finds_what_is_wrong_with_annotations(here):
    for name in "bcdef":
        save_photo(here / f"in/{name}.png", width=100 if name == "d" else WIDTH)
    objects = {
        "a.png": [{"bbox": [-1, 0, 201.5, 100]}],
        "b.png": [BOX, {"bbox": [190, 0, 20, 10]}, {"bbox": [5, 5, 0, 10]}],
        "c.png": [{"bbox": [1]}],
        "d.png": [],
        "e.png": [],
        "gone.png": [BOX],
    }
    write_coco(here / "in.json", objects)
    report = json.loads(imgpre("check in --annotations in.json --json", status=3).stdout)
    assert [(finding["name"], finding["kind"]) for finding in report["findings"]] == [
        ("b.png", "box-outside"),
        ("b.png", "empty-box"),
        ("c.png", "bad-annotations"),
        ("d.png", "other-size"),
        ("f.png", "unannotated"),
        ("gone.png", "no-image"),
    ]
    assert "object 2 (class cat) spans 190,0 to 210,10" in report["findings"][0]["detail"]
    assert (report["good"], report["bad"]) == (2, 4)


def test_check_only_notes_an_image_with_no_yolo_file(here):
    save_photo(here / "in/b.png")
    write(here / "labels/a.txt", "0 0.5 0.5 1 1\n")
    assert b"no-label-file" in imgpre("check in --annotations labels").stdout
    write(here / "labels/c.txt", "")
    assert b"no-image" in imgpre("check in --annotations labels", status=3).stdout


def test_stats_counts_objects_by_class_and_size_after_the_chain(here):
    save_photo(here / "in/b.png")
    sides = [15, 16, 47, 48]
    write_coco(here / "in.json", {"a.png": [{"bbox": [0, 0, n, n]} for n in sides], "b.png": [BOX]})
    job = "resize --scale 2 + stats in --annotations in.json"
    cats = {"count": 5, "images": 2, "small": 1, "medium": 2, "large": 2}
    dogs = dict.fromkeys(cats, 0)
    classes = [{"label": 3, "name": "dog"} | dogs, {"label": 7, "name": "cat"} | cats]
    assert json.loads(imgpre(f"{job} --json").stdout)["objects"] == cats | {"classes": classes}
    assert "7 5 2 1 2 2 cat" in " ".join(imgpre(job).stdout.decode().split())


def assert_marks_at_the_box():
    plain, drawn = (np.asarray(Image.open(f"{name}.png")) for name in ("plain", "drawn"))
    before, after = np.split((plain != drawn).any(2), 2)
    left = (plain.shape[1] - WIDTH) // 2
    for half, x in [(before, 20), (after, 120)]:
        box = mask_box(half)
        assert [box[0] - left, *box[2:]] == [x, 60, 40]


def test_the_preview_draws_boxes_where_the_objects_are(here):
    write_coco(here / "in.json", {"a.png": [BOX]})
    imgpre("flip --horizontal in --preview plain.png")
    imgpre(
        "flip --horizontal in --preview drawn.png --annotations in.json --annotations-out x.json"
    )
    assert_marks_at_the_box()
    assert not (here / "x.json").exists()


def test_the_preview_tints_what_a_mask_labels(here):
    (here / "labelled").mkdir()
    Image.fromarray(np.pad(np.full((40, 60), 5, np.uint8), [(10, 50), (20, 120)])).save(
        "labelled/a.png"
    )
    imgpre("flip --horizontal in --preview plain.png")
    imgpre("flip --horizontal in --preview drawn.png --masks labelled")
    assert_marks_at_the_box()


@pytest.mark.parametrize("text, is_stale", [("0 .5 .5 .2 .2\r\n", True), ("2 cats", False)])
def test_labels_that_a_shard_carries_as_they_are_draw_the_warning_too(text, is_stale, here):
    write(here / "in/a.txt", text)
    assert "no longer fit" not in imgpre("pack --with txt in -o s-%d.tar").stderr
    assert ("no longer fit" in imgpre(f"{LETTERBOX} + pack s-0.tar -o new/").stderr) == is_stale


def test_packing_shards_again_keeps_one_member_of_moved_annotations(here):
    write(here / "labels/a.txt", "3 0.25 0.3 0.3 0.4\n")
    imgpre("pack in --annotations labels -o s-%d.tar")
    imgpre(f"{LETTERBOX} + pack s-0.tar -o t-%d.tar")
    with tarfile.open("t-0.tar") as shard:
        (member,) = [entry for entry in shard if entry.name.endswith(".annotations.json")]
        (record,) = json.load(shard.extractfile(member))["annotations"]
    assert (record["category_id"], record["bbox"]) == (3, [10, 30, 30, 20])


@pytest.mark.parametrize("change", ["file", "option"])
def test_resuming_a_tensor_notices_other_annotations(change, here):
    write(here / "labels/a.txt", "3 0.5 0.5 1 1\n")
    job = "crop --center 50 + tensorize in --annotations labels -o x.npy --resume"
    imgpre(job)
    assert "1 skipped" in imgpre(job).stderr and len(np.load("x.boxes.npy")) == 1
    if change == "file":
        write(here / "labels/a.txt", "")
    imgpre(job + " --min-visible 0.5" * (change == "option"))
    assert len(np.load("x.boxes.npy")) == 0
