"""The arrays that stand with `images`: their alignment, and the commands that carry them along."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import noise, run
from tensor_files import load_safetensors
from trees import save, snapshot

BOXES_BY_PART = [[2, 0], [0, 0], [1, 3]]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_images(count, width=5, height=7):
    images = [noise(width, height, seed=i) for i in range(count)]
    for i, image in enumerate(images):
        save(Path(f"in/{i}/a.png"), image)
    return np.stack(images)


def assert_aligned(content):
    start = 8 + int.from_bytes(content[:8], "little")
    for name, entry in json.loads(content[8:start]).items():
        assert (start + entry["data_offsets"][0]) % (int(entry["dtype"][1:]) // 8) == 0, name


@pytest.mark.parametrize("has_bad_file", [False, True])
@pytest.mark.parametrize(("count", "side"), [(2, 5), (3, 401), (7, 5), (8, 5)])
def test_every_tensor_of_a_safetensors_file_is_aligned(count, side, has_bad_file):
    images = make_images(count, side, side)
    if has_bad_file:
        Path("in/0/b.png").write_text("damaged")
    words = ["tensorize", "--dtype", "u8", "--layout", "nhwc", "--labels", "dirs", "in"]
    run(*words, "-o", "x.safetensors", status=3 if has_bad_file else 0)

    assert_aligned(Path("x.safetensors").read_bytes())
    tensors = load_safetensors("x.safetensors")
    assert tensors.keys() == {"images", "labels"}
    assert np.array_equal(tensors["images"], images)
    assert tensors["labels"].tolist() == list(range(count))
    piped = run(*words, "-f", "safetensors", "-o", "-", status=None).stdout
    assert piped == Path("x.safetensors").read_bytes()


def make_parts_with_boxes():
    """Parts as the manual describes them, and all their boxes."""
    make_images(6)
    boxes = np.arange(24, dtype=np.float32).reshape(6, 4)
    first = 0
    for index, counts in enumerate(BOXES_BY_PART):
        run("tensorize", "in", "--part", f"{index}/3", "-o", "parts/x.npy")
        stem = f"parts/x.part-{index:05}-of-00003"
        np.save(f"{stem}.boxes.npy", boxes[first : first + sum(counts)])
        np.save(f"{stem}.box_offsets.npy", np.cumsum([0, *counts]))
        first += sum(counts)
        sidecar = json.loads(Path(f"{stem}.npy.json").read_text())
        sidecar["arrays"] = {
            "boxes": {"shape": [sum(counts), 4], "dtype": "f32"},
            "box_offsets": {"shape": [3], "dtype": "i64", "offsets_of": "boxes"},
        }
        Path(f"{stem}.npy.json").write_text(json.dumps(sidecar))
    return sorted(Path("parts").iterdir()), boxes


def test_merge_joins_every_array_and_rebases_offsets():
    parts, boxes = make_parts_with_boxes()
    run("merge", *parts, "-o", "x.npy")
    run("merge", *parts, "-o", "y.safetensors")
    beside = {name: np.load(f"x.{name}.npy") for name in ["boxes", "box_offsets"]}
    for arrays in [beside, load_safetensors("y.safetensors")]:
        assert np.array_equal(arrays["boxes"], boxes)
        assert arrays["box_offsets"].tolist() == [0, 2, 2, 2, 2, 3, 6]

    described = json.loads(run("info", "--json", "y.safetensors").stdout)[0]
    assert described["arrays"]["boxes"] == {"shape": [6, 4], "dtype": "f32"}
    assert b"box_offsets, 7 i64" in run("info", "x.npy").stdout


def test_a_resumed_merge_notices_an_array_that_was_cut_short():
    parts, _ = make_parts_with_boxes()
    run("merge", *parts, "-o", "whole/x.npy")
    before = snapshot(Path("whole"))
    assert "already merged" in run("merge", *parts, "--resume", "-o", "whole/x.npy").stderr
    Path("whole/x.boxes.npy").write_bytes(before["x.boxes.npy"][:-4])
    run("merge", *parts, "--resume", "-o", "whole/x.npy")
    assert snapshot(Path("whole")) == before


def test_group_norm_keeps_the_arrays_and_a_resize_says_that_it_drops_them():
    parts, boxes = make_parts_with_boxes()
    run("merge", *parts, "-o", "x.npy")
    run("group-norm", "--groups", "1", "x.npy", "-o", "y.safetensors")
    assert np.array_equal(load_safetensors("y.safetensors")["boxes"], boxes)

    result = run("resize-bicubic", "--size", "4", "x.npy", "-o", "z.safetensors")
    assert "leaves out its boxes" in result.stderr
    assert load_safetensors("z.safetensors").keys() == {"images"}


def test_the_arrays_of_a_replaced_tensor_go_with_it():
    parts, _ = make_parts_with_boxes()
    run("merge", *parts, "-o", "out/x.npy")
    run("tensorize", "in", "-o", "out/x.npy")
    assert sorted(snapshot(Path("out"))) == ["x.npy", "x.npy.json", "x.npy.jsonl"]


def test_a_sidecar_cannot_name_a_file_elsewhere():
    parts, _ = make_parts_with_boxes()
    sidecar = Path("parts/x.part-00000-of-00003.npy.json")
    sidecar.write_text(sidecar.read_text().replace('"boxes": {', '"/../boxes": {'))
    assert '"arrays" is wrong' in run("merge", *parts, "-o", "x.npy", status=1).stderr


def test_a_sidecar_that_overstates_an_array_is_refused():
    parts, _ = make_parts_with_boxes()
    sidecar = Path("parts/x.part-00000-of-00003.npy.json")
    sidecar.write_text(sidecar.read_text().replace("[2, 4]", "[200000000000, 4]"))
    result = run("merge", *parts, "-o", "x.npy", status=1)
    assert "boxes.npy: the boxes are not of the shape" in result.stderr
