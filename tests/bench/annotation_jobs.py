"""What annotations cost."""

import json
import sys

import numpy as np
from PIL import Image

from support import IMGPRE, peak_megabytes
from timing import OUT, WORK, command, imgpre, race

LETTERBOX = "resize --fit 640 + pad --size 640"
IMAGES, POLYGONS, POINTS = 118_000, 860_000, 25  # as in COCO's train2017


def yolo_labels(inputs):
    """Seven boxes a photo, which is COCO's average."""
    rng = np.random.default_rng(0)
    folder = inputs.cache / "labels"
    folder.mkdir(exist_ok=True)
    for photo in inputs.files:
        rows = np.column_stack([rng.integers(80, size=7), rng.uniform(0.2, 0.6, (7, 4))])
        np.savetxt(folder / f"{photo.stem}.txt", rows, fmt="%d %.6f %.6f %.6f %.6f")
    return folder


def coco_records():
    rng = np.random.default_rng(0)
    for number in range(POLYGONS):
        record = {
            "segmentation": [rng.uniform(0, 480, 2 * POINTS).round(2).tolist()],
            "area": rng.uniform(0, 1e4),
            "iscrowd": 0,
            "image_id": int(rng.integers(IMAGES)),
            "bbox": rng.uniform(0, 240, 4).round(2).tolist(),
            "category_id": 1 + number % 80,
            "id": number,
        }
        yield ", " * (number > 0) + json.dumps(record)


def coco_folder():
    """A file of train2017's size, and one of its images. Made once."""
    folder = WORK / "coco"
    if not (folder / "0.png").exists():
        folder.mkdir(parents=True, exist_ok=True)
        size = {"width": 640, "height": 480}
        images = [{"id": number, "file_name": f"{number}.png", **size} for number in range(IMAGES)]
        categories = [{"id": number, "name": f"class {number}"} for number in range(1, 81)]
        with open(folder / "train.json", "w") as out:
            out.write(json.dumps({"images": images, "categories": categories})[:-1])
            out.write(', "annotations": [')
            out.writelines(coco_records())
            out.write("]}")
        Image.new("L", (640, 480)).save(folder / "0.png")
    return folder


def annotation_jobs(table, inputs):
    table.section("Annotations")
    if table.wants("boxes in a letterbox job"):
        job = [LETTERBOX, inputs.photos, "-o", f"{OUT}/images/"]
        boxes = ["--annotations", yolo_labels(inputs), "--annotations-out", OUT / "labels"]
        times = race(imgpre(*job, *boxes), imgpre(*job))
        table.cost("YOLO boxes in a letterbox job", "the same job without", *times, 1.1)

    if table.wants("COCO file"):
        folder = coco_folder()
        file = folder / "train.json"
        job = ["convert", folder / "0.png", "-o", f"{OUT}/", "--annotations", file]
        load = "import json, os, sys; kept = json.load(open(sys.argv[1])); os._exit(0)"
        times = race(imgpre(*job), command(sys.executable, "-c", load, file), rounds=2)
        title = f"a COCO file of {file.stat().st_size / 1e6:.0f} MB"
        table.speed(f"reading {title}", "Python's `json.load`", *times, 1)
        peak = peak_megabytes(IMGPRE, *job, "-q")
        table.fact(f"memory for {title}", f"{peak:.0f} MB", "at most 1500 MB", peak <= 1500)
