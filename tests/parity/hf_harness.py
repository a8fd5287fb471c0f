"""Runs a config through imgpre and through the real transformers, and compares every tensor."""

import copy
import json
import os
import shutil

os.environ["HF_HUB_OFFLINE"] = "1"

import numpy as np
import safetensors.torch
import torch
import transformers
from PIL import Image

from support import run

FLOAT_TOLERANCE = 1e-4
ENDINGS = {"pillow": "ImageProcessorPil", "torchvision": "ImageProcessor"}
NAMES = set(dir(transformers))

transformers.logging.set_verbosity_error()


def backends_of(name):
    return [backend for backend, ending in ENDINGS.items() if name + ending in NAMES]


def make_processor(name, backend, settings):
    return getattr(transformers, name + ENDINGS[backend]).from_dict(copy.deepcopy(settings))


def to_numpy(tensors):
    """NumPy has no bf16, so its bits stand for it."""
    tensors = {name: torch.as_tensor(tensor) for name, tensor in tensors.items()}
    return {
        name: (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
        for name, tensor in tensors.items()
    }


def load_tensors(path):
    return to_numpy(safetensors.torch.load_file(path))


def their_tensors(processor, image, **more):
    """The pixels are under imgpre's name for them."""
    result = processor(image, return_tensors="pt", **more)
    named = dict(result) if hasattr(result, "keys") else {"pixel_values": result}
    named["images"] = named.pop("pixel_values")
    return to_numpy(named)


def write_model(folder, name, settings):
    folder.mkdir(exist_ok=True)
    config = {"image_processor_type": f"{name}ImageProcessor", **settings}
    (folder / "preprocessor_config.json").write_text(json.dumps(config))
    return folder


def our_tensors(model, paths, *options):
    """The finished process, and the tensors of each image that it took."""
    out = model / "out"
    command = ["tensorize", "--hf-config", model, *options, "-j1", "-f", "safetensors"]
    result = run(*command, *paths, "-o", f"{out}/", status=None)
    found = {path.stem: load_tensors(path) for path in out.glob("*.safetensors")}
    shutil.rmtree(out, ignore_errors=True)
    return result, found


def assert_same_tensors(ours, theirs, tolerance, where):
    assert sorted(ours) == sorted(theirs), where
    for name, expected in theirs.items():
        actual = ours[name]
        assert actual.shape == expected.shape, (where, name)
        # Pixels that a processor does not scale stay bytes there, and are floats here.
        if name == "images" and expected.dtype == np.uint8:
            expected = expected.astype(np.float32)
        assert actual.dtype == expected.dtype, (where, name)
        if not np.array_equal(actual, expected):
            assert np.abs(actual - expected).max() <= tolerance, (where, name)


def expected_tensors(processor, paths):
    """By stem. A processor fails on some shapes, as when a side shrinks to nothing."""
    expected = {}
    for path in paths:
        try:
            tensors = their_tensors(processor, Image.open(path).convert("RGB"))
        except (ValueError, RuntimeError, TypeError, LookupError, AttributeError):
            continue
        expected[path.stem] = tensors
    return expected


def compare(folder, name, backend, settings, paths, tolerance=0):
    """Gives imgpre's messages. transformers must take most of the images."""
    expected = expected_tensors(make_processor(name, backend, settings), paths)
    assert len(expected) > len(paths) / 2, settings
    result, found = our_tensors(write_model(folder, name, settings), paths, "--hf-backend", backend)
    for stem, tensors in expected.items():
        assert stem in found, (settings, result.stderr)
        assert_same_tensors(found[stem], tensors, tolerance, (settings, stem))
    return result.stderr
