"""The Python package against transformers, and in PyTorch and JAX."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader
from torchvision.datasets import ImageFolder
from torchvision.io import decode_image

import imgpre
import imgpre.torch
from parity.hf_cases import CASES
from parity.hf_harness import (
    FLOAT_TOLERANCE,
    assert_same_tensors,
    backends_of,
    expected_tensors,
    make_processor,
    their_tensors,
    to_numpy,
    write_model,
)
from support import ROOT, noise

PAIRS = [(name, backend) for name in CASES for backend in backends_of(name)]
PHOTOS = ROOT / "samples/images/photos"
A, B, C, D = (Image.fromarray(noise(*size)) for size in [(60, 41), (131, 150), (37, 90), (99, 45)])


def our_tensors(processor, images):
    tensors = to_numpy(processor(images, return_tensors="pt"))
    tensors["images"] = tensors.pop("pixel_values")
    return tensors


def both(name, backend, settings, folder):
    ours = imgpre.Processor(write_model(folder, name, settings), backend=backend, threads=2)
    return ours, make_processor(name, backend, settings)


def test_to_casts_only_floats_as_transformers_does(tmp_path):
    pair = both("Qwen2VL", "torchvision", CASES["Qwen2VL"].small, tmp_path)
    for args, kwargs in [([torch.bfloat16], {}), (["meta"], {"dtype": torch.float16})]:
        ours, theirs = (
            {name: (x.dtype, x.device) for name, x in inputs.to(*args, **kwargs).items()}
            for inputs in (processor(A, return_tensors="pt") for processor in pair)
        )
        assert ours == theirs and ours["image_grid_thw"][0] == torch.int64


@pytest.mark.parametrize(("name", "backend"), PAIRS)
def test_a_processor_batches_as_transformers_does(name, backend, tmp_path):
    paths = [tmp_path / f"{stem}.bmp" for stem in "abcd"]
    for path, image in zip(paths, [A, B, C, D], strict=True):
        image.save(path)
    case = CASES[name]
    tolerance = FLOAT_TOLERANCE if case.resizes_floats else 0
    for change in [{}, *case.changes]:
        ours, theirs = both(name, backend, {**case.small, **change}, tmp_path)
        # Some classes fail on some shapes.
        singles = expected_tensors(theirs, paths)
        taken = [path for path in paths if path.stem in singles]
        assert len(taken) >= 2
        assert_same_tensors(our_tensors(ours, taken[0]), singles[taken[0].stem], tolerance, change)
        try:
            expected = their_tensors(theirs, [Image.open(path) for path in taken])
        except (ValueError, RuntimeError):  # they differ in size, and the class does not pad
            with pytest.raises(imgpre.DataError, match="does not pad"):
                ours(taken)
        else:
            assert_same_tensors(our_tensors(ours, taken), expected, tolerance, change)


@pytest.mark.parametrize("backend", ["pillow", "torchvision"])
@pytest.mark.parametrize("name", ["Idefics3", "Mllama", "SmolVLM", "Qwen2VL", "LlavaNext"])
def test_a_list_for_each_prompt(name, backend, tmp_path):
    ours, theirs = both(name, backend, CASES[name].small, tmp_path)
    for prompts in [[[A], [B]], [[A, B], [C]]]:
        expected = dict(theirs(prompts, return_tensors="pt"))
        if name == "Mllama":  # its ragged lists are padded with zeros here
            longest = len(prompts[0])
            expected["num_tiles"] = [(row + [0])[:longest] for row in expected["num_tiles"]]
        expected["images"] = expected.pop("pixel_values")
        assert_same_tensors(our_tensors(ours, prompts), to_numpy(expected), 0, name)


def test_a_config_that_pads_without_a_mask(tmp_path):
    settings = {"size": {"shortest_edge": 30}, "do_pad": True}
    ours, theirs = both("ViT", "torchvision", settings, tmp_path)
    assert_same_tensors(our_tensors(ours, [A, C]), their_tensors(theirs, [A, C]), 0, "ViT")


SHARING = """
import imgpre, jax, sys, torch
for size in [8, 512]:
    x = imgpre.Chain(f"resize --size {size} + tensorize")(sys.argv[1])
    assert torch.from_numpy(x).data_ptr() == torch.from_dlpack(x).data_ptr() == x.ctypes.data
    assert jax.dlpack.from_dlpack(x, copy=False).unsafe_buffer_pointer() == x.ctypes.data
    assert jax.device_put(x).unsafe_buffer_pointer() == x.ctypes.data
"""


def test_torch_and_jax_share_the_memory():
    """In a process of its own, since JAX's threads would make later forks unsafe."""
    subprocess.run([sys.executable, "-c", SHARING, PHOTOS / "day/1.jpg"], check=True)


def test_tensors_come_in_and_go_out():
    path = PHOTOS / "day/1.jpg"
    x = imgpre.torch.Chain("tensorize --dtype bf16")(decode_image(path))
    assert x.dtype == torch.bfloat16
    assert torch.equal(x, (decode_image(path) / 255).bfloat16())


def test_as_a_transform_a_random_chain_follows_pytorch_s_seed():
    dataset = ImageFolder(PHOTOS, imgpre.torch.Chain("random-crop --size 16 + tensorize"))
    loader = DataLoader(dataset, batch_size=2, sampler=[0] * 4, num_workers=2)

    def epoch():
        return torch.cat([images for images, _ in loader]).numpy()

    torch.manual_seed(0)
    first, second = epoch(), epoch()
    assert len({image.tobytes() for image in [*first, *second]}) == 8
    torch.manual_seed(0)
    assert np.array_equal(epoch(), first)
