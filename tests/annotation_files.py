"""Making and reading COCO, YOLO and VOC files."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from support import noise

WIDTH, HEIGHT = 200, 100


def save_photo(path, width=WIDTH, height=HEIGHT, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(noise(width, height)).save(path, **options)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_coco(path, objects, size=(WIDTH, HEIGHT), **more):
    """`objects` maps file names to lists of records, which get whatever ids they lack."""
    images, records = [], []
    for number, (name, own) in enumerate(objects.items(), 100):
        images.append({"id": number, "file_name": name, "width": size[0], "height": size[1]})
        for record in own:
            ids = {"id": 500 + len(records), "image_id": number, "category_id": 7}
            records.append(ids | record)
    categories = [{"id": 7, "name": "cat"}, {"id": 3, "name": "dog"}]
    document = {"images": images, "annotations": records, "categories": categories} | more
    return write(path, json.dumps(document))


def read_coco(path):
    """Each file name's records."""
    document = json.loads(Path(path).read_text())
    for table in ("images", "annotations"):
        assert len({row["id"] for row in document[table]}) == len(document[table])
    return {
        image["file_name"]: [a for a in document["annotations"] if a["image_id"] == image["id"]]
        for image in document["images"]
    }


def read_yolo(path):
    return [[float(word) for word in line.split()] for line in path.read_text().splitlines()]


def voc_box(*corners):
    pairs = zip(["xmin", "ymin", "xmax", "ymax"], corners, strict=True)
    return "<bndbox>" + "".join(f"<{key}>{value}</{key}>" for key, value in pairs) + "</bndbox>"


def voc_object(name, *corners, more=""):
    return f"<object><name>{name}</name>{voc_box(*corners)}{more}</object>"


def voc_text(body, size=(WIDTH, HEIGHT)):
    sides = f"<width>{size[0]}</width><height>{size[1]}</height>"
    return f"<annotation>\n<size>{sides}</size>\n{body}\n</annotation>\n"


def read_voc(path, kind="object"):
    return [
        (element.findtext("name"), *(int(corner.text) for corner in element.find("bndbox")))
        for element in ElementTree.parse(path).iter(kind)
    ]


def encode_runs(mask):
    pixels = np.concatenate([[False], mask.ravel("F")])
    edges = np.flatnonzero(pixels[1:] != pixels[:-1])
    return {"size": list(mask.shape), "counts": np.diff([0, *edges, mask.size]).tolist()}


def decode_runs(runs):
    pixels = np.repeat(np.arange(len(runs["counts"])) % 2 == 1, runs["counts"])
    return pixels.reshape(runs["size"], order="F")


def mask_box(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
