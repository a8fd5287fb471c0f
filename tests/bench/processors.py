"""Image processors of transformers, from the file to memory."""

import os

os.environ["HF_HUB_OFFLINE"] = "1"

import transformers
from PIL import Image

import imgpre
from timing import WORK, race

# The class, its settings, and the speed to reach. Qwen's areas are those of Qwen2.5-VL.
PROCESSORS = [
    ("Qwen2VL", {"min_pixels": 3136, "max_pixels": 12845056}, 2.5),
    ("Detr", {"do_convert_rgb": True}, 2),
]


def our_processor(model, files):
    processor = imgpre.Processor(model, backend="torchvision")

    def process():
        for path in files:
            processor(path, return_tensors="pt")

    return process


def through_pillow(processor, files):
    def process():
        for path in files:
            with Image.open(path) as image:
                processor(image, return_tensors="pt")

    return process


def through_paths(processor, files):
    """Given a path, the processor decodes with torchvision, which spares it two copies."""

    def process():
        for path in files:
            processor(str(path), return_tensors="pt")

    return process


def processors(table, inputs):
    table.section("Processors, from the file to memory")
    for name, settings, at_least in PROCESSORS:
        if not table.wants(name):
            continue
        processor = getattr(transformers, f"{name}ImageProcessor")(**settings)
        processor.save_pretrained(WORK / name)
        for what, files in [
            (f"{len(inputs.files)} photos", inputs.files),
            ("a 12-megapixel photo", [inputs.large_jpeg(4000, 3000)]),
        ]:
            ours, pillow, paths = race(
                our_processor(WORK / name, files),
                through_pillow(processor, files),
                through_paths(processor, files),
                rounds=5,
                before=None,
            )
            job = f"{name}, {what}"
            table.speed(job, "transformers' torchvision, on PIL images", ours, pillow, at_least)
            table.speed(job, "the same, on paths", ours, paths, at_least)
