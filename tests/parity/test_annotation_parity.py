"""Annotations, as pycocotools and Ultralytics' dataset reader see them."""

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotation_files import HEIGHT, WIDTH, encode_runs, save_photo, write_coco
from support import run

OUTLINE = [[30, 20, 150, 10, 170, 80, 100, 40, 40, 90], [5, 5, 25, 5, 5, 18]]
CAT = {"bbox": [5, 5, 165, 85], "segmentation": OUTLINE}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_photo(tmp_path / "in/a.png")
    return tmp_path


@pytest.fixture
def yolo_labels(here, monkeypatch):
    """Reads out/ as a trainer would. Ultralytics is kept offline, with its settings in `here`."""
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    monkeypatch.setenv("YOLO_AUTOINSTALL", "false")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(here))
    from ultralytics.data.dataset import YOLODataset

    def read(task, **data):
        names = dict(enumerate((here / "out/labels/classes.txt").read_text().splitlines()))
        data |= {"names": names, "nc": len(names), "channels": 3}
        dataset = YOLODataset(str(here / "out/images"), data=data, task=task, augment=False)
        return dataset.labels, names

    return read


def test_pycocotools_reads_tiles_and_its_masks_agree(here):
    crowd = np.random.default_rng(0).random((HEIGHT, WIDTH)) < 0.4
    packed = coco_masks.encode(np.asfortranarray(crowd, np.uint8))
    packed["counts"] = packed["counts"].decode()
    runs = [{"segmentation": form, "iscrowd": 1} for form in (packed, encode_runs(crowd))]
    source = COCO(write_coco(here / "in.json", {"a.png": [CAT, *runs]}, info={}))
    job = "tile --size 80 --overlap 20 + flip --horizontal in -o out/ --min-visible 0"
    run(*job.split(), "--annotations", "in.json", "--annotations-out", "out.json")

    tiles = COCO("out.json")
    assert len(tiles.imgs) == 6 and tiles.cats == source.cats
    for image in tiles.imgs.values():
        assert Image.open(here / "out" / image["file_name"]).size == (80, 80)
        x, y = (int(word[1:]) for word in image["file_name"].removesuffix(".png").split("_")[1:])
        for record, old in zip(tiles.imgToAnns[image["id"]], source.anns.values(), strict=True):
            expected = source.annToMask(old)[y : y + 80, x : x + 80][:, ::-1]
            if record["iscrowd"]:
                np.testing.assert_array_equal(tiles.annToMask(record), expected)
                assert record["area"] == expected.sum()
                assert record["bbox"] == coco_masks.toBbox(tiles.annToRLE(record)).tolist()
            else:
                # It draws polygons on a grid of fifths, so a few pixels along an edge may differ.
                assert (tiles.annToMask(record) != expected).sum() <= 0.03 * expected.sum()
                assert record["area"] == pytest.approx(expected.sum(), rel=0.03)

    found = [{**record, "score": 1} for record in tiles.anns.values() if not record["iscrowd"]]
    evaluation = COCOeval(tiles, tiles.loadRes(found), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("task", ["detect", "segment", "pose"])
def test_ultralytics_reads_a_letterboxed_set(task, here, yolo_labels):
    save_photo(here / "in/empty.png")
    shapes = {
        "detect": {"bbox": CAT["bbox"]},
        "segment": CAT,
        "pose": CAT | {"keypoints": [40, 20, 2, 0, 0, 0]},
    }
    whole = {"bbox": [-5, -5, 300, 300], "category_id": 3}
    write_coco(here / "in.json", {"a.png": [shapes[task], whole], "empty.png": []})
    job = "resize --fit 100 + pad --size 100 in -o out/images/ --annotations in.json"
    run(*job.split(), "--annotations-out", "out/labels", "--annotations-format", "yolo")

    (first, empty), names = yolo_labels(task, kpt_shape=[2, 3])
    assert [names[int(number)] for number in first["cls"][:, 0]] == ["cat", "dog"]
    boxes = [[0.4375, 0.4875, 0.825, 0.425], [0.5, 0.5, 1, 0.5]]
    np.testing.assert_allclose(first["bboxes"], boxes, atol=1e-6)
    assert len(first["segments"]) == (2 if task == "segment" else 0) and len(empty["cls"]) == 0
    if task == "pose":
        np.testing.assert_allclose(first["keypoints"][0], [[0.2, 0.35, 2], [0, 0, 0]], atol=1e-6)
