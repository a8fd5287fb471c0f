"""Image processors of transformers, from the file to memory."""

import ctypes
import os

os.environ["HF_HUB_OFFLINE"] = "1"

import libimgpre
import torch
import transformers
from PIL import Image

from timing import WORK, race

# The class, its settings, and the speed to reach. Qwen's areas are those of Qwen2.5-VL.
PROCESSORS = [
    ("Qwen2VL", {"min_pixels": 3136, "max_pixels": 12845056}, 2.5),
]


def our_processor(model, files):
    """Each image gets a new tensor, as it does from transformers."""
    chain, worker, result = ctypes.c_void_p(), ctypes.c_void_p(), libimgpre.Result()
    text = f"tensorize --hf-config '{model}' --hf-backend torchvision"
    libimgpre.call("imgpre_chain_parse", text.encode(), ctypes.byref(chain))
    libimgpre.call("imgpre_worker_new", 1, ctypes.byref(worker))

    def process():
        for path in files:
            libimgpre.call("imgpre_open_file", worker, chain, bytes(path), result)
            out = torch.empty(result.size, dtype=torch.uint8)
            address, size = ctypes.c_void_p(out.data_ptr()), ctypes.c_size_t(result.size)
            libimgpre.call("imgpre_run", worker, address, size)

    return process


def their_processor(processor, files):
    def process():
        for path in files:
            with Image.open(path) as image:
                processor(image, return_tensors="pt")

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
            rivals = our_processor(WORK / name, files), their_processor(processor, files)
            ours, theirs = race(*rivals, rounds=5, before=None)
            table.speed(f"{name}, {what}", "transformers, torchvision", ours, theirs, at_least)
