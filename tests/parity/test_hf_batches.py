"""One file of many images against one call of transformers, and the rules that choose a grid."""

import numpy as np
import pytest
from PIL import Image

from parity.hf_cases import CASES
from parity.hf_harness import (
    assert_same_tensors,
    backends_of,
    compare,
    load_tensors,
    make_processor,
    their_tensors,
    write_model,
)
from support import noise, run

GRIDS = ["GotOcr2", "Idefics3", "Llama4", "LlavaNext", "LlavaOnevision", "Mllama"]
PATCHES = ["Gemma4", "Glm4v", "Pixtral", "Qwen2VL", "Siglip2"]
PAIRS = [(name, backend) for name in GRIDS + PATCHES for backend in backends_of(name)]

# These take a flat list as the images of one prompt.
TAKE_A_LIST_OF_PROMPTS = {"Idefics3", "Mllama"}


def save_images(folder, sizes):
    folder.mkdir()
    for index, size in enumerate(sizes):
        Image.fromarray(noise(*size)).save(folder / f"{index:03}.bmp")
    return sorted(folder.iterdir())


@pytest.mark.parametrize(("name", "backend"), PAIRS)
def test_a_file_is_a_batch(name, backend, tmp_path):
    paths = save_images(tmp_path / "in", [(60, 21), (131, 150), (30, 30), (17, 90)])
    images = [Image.open(path) for path in paths]
    if name in TAKE_A_LIST_OF_PROMPTS:
        images = [[image] for image in images]
    expected = their_tensors(make_processor(name, backend, CASES[name].small), images)

    options = ["--hf-config", write_model(tmp_path / "model", name, CASES[name].small)]
    if name == "Pixtral":
        options += ["--pad-to", "{3}x{2}".format(*expected["images"].shape)]
    run("tensorize", *options, "--hf-backend", backend, *paths, "-o", tmp_path / "x.safetensors")
    assert_same_tensors(load_tensors(tmp_path / "x.safetensors"), expected, 0, name)


@pytest.mark.parametrize("name", GRIDS + PATCHES)
def test_many_sizes(name, tmp_path):
    """A size that is a pixel off shows on few images."""
    sizes = np.random.default_rng(0).integers(4, 200, (60, 2)).tolist()
    sizes += [(28 * columns, 28 * rows) for columns in (1, 2, 3) for rows in (1, 2, 4)]
    paths = save_images(tmp_path / "in", sizes)
    compare(tmp_path / "model", name, "torchvision", CASES[name].small, paths)


@pytest.mark.parametrize("backend", ["pillow", "torchvision"])
def test_qwen_s_older_keys_within_its_size(backend, tmp_path):
    areas = {"min_pixels": 3136, "max_pixels": 12544}
    settings = {**areas, "size": {**areas, "shortest_edge": 1, "longest_edge": 2}}
    paths = save_images(tmp_path / "in", [(200, 150), (30, 20)])
    assert "warning" not in compare(tmp_path / "model", "Qwen2VL", backend, settings, paths)
