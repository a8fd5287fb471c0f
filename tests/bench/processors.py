"""Image processors of transformers, from the file to memory."""

import ctypes
import os

os.environ["HF_HUB_OFFLINE"] = "1"

import libimgpre
import numpy as np
import transformers
from PIL import Image

from timing import WORK, race

# The class, its settings, and the speed to reach. Qwen's areas are those of Qwen2.5-VL.
PROCESSORS = [
    ("Qwen2VL", {"min_pixels": 3136, "max_pixels": 12845056}, 2.5),
    ("Detr", {"do_convert_rgb": True}, 2),
]


def our_processor(model, files, has_mask):
    """Each image gets a new array, as it does from transformers."""
    chain, worker, result = ctypes.c_void_p(), ctypes.c_void_p(), libimgpre.Result()
    text = f"tensorize --hf-config '{model}' --hf-backend torchvision"
    libimgpre.call("imgpre_chain_parse", text.encode(), ctypes.byref(chain))
    libimgpre.call("imgpre_worker_new", 1, ctypes.byref(worker))

    def process():
        for path in files:
            libimgpre.call("imgpre_open_file", worker, chain, bytes(path), result)
            out = np.empty(result.size, np.uint8)
            address, size = ctypes.c_void_p(out.ctypes.data), ctypes.c_size_t(result.size)
            libimgpre.call("imgpre_run", worker, address, size)
            if has_mask:  # imgpre_run gives only the pixels, and one image has no padding.
                np.ones((result.height, result.width), np.int64)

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
        has_mask = "pixel_mask" in processor.model_input_names
        for what, files in [
            (f"{len(inputs.files)} photos", inputs.files),
            ("a 12-megapixel photo", [inputs.large_jpeg(4000, 3000)]),
        ]:
            ours, pillow, paths = race(
                our_processor(WORK / name, files, has_mask),
                through_pillow(processor, files),
                through_paths(processor, files),
                rounds=5,
                before=None,
            )
            job = f"{name}, {what}"
            table.speed(job, "transformers' torchvision, on PIL images", ours, pillow, at_least)
            table.speed(job, "the same, on paths", ours, paths, at_least)
