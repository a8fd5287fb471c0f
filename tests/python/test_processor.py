"""How imgpre.Processor makes a batch. tests/parity holds it against transformers."""

import json
import os
import pickle
import threading

import numpy as np
import pytest
from PIL import Image

import imgpre
from support import assert_same, noise

IMAGES = [noise(12, 8), noise(4, 16, seed=1), noise(8, 8, seed=2)]
UNSCALED = {"do_resize": False, "do_rescale": False, "do_normalize": False}


@pytest.fixture
def make(tmp_path):
    def make(name, settings=UNSCALED, **options):
        folder = tmp_path / f"the {name} model's"
        folder.mkdir(exist_ok=True)
        config = {"image_processor_type": f"{name}ImageProcessor", **settings}
        (folder / "preprocessor_config.json").write_text(json.dumps(config))
        return imgpre.Processor(folder, **options)

    return make


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_pictures_are_padded_to_the_largest(make, threads):
    pixels, mask = np.zeros((3, 3, 16, 12), np.float32), np.zeros((3, 16, 12), np.int64)
    for index, image in enumerate(IMAGES):
        height, width, _ = image.shape
        pixels[index, :, :height, :width] = image.transpose(2, 0, 1)
        mask[index, :height, :width] = 1

    inputs = pickle.loads(pickle.dumps(make("Detr", threads=threads)))(IMAGES)
    assert list(inputs) == ["pixel_values", "pixel_mask"]
    assert_same(inputs["pixel_values"], pixels)
    assert_same(inputs.pixel_mask, mask)


def test_patches_are_joined(make):
    settings = {**UNSCALED, "patch_size": 2, "merge_size": 1, "temporal_patch_size": 1}
    inputs = make("Qwen2VL", settings, options="--dtype f16")(IMAGES)
    grids = [(len(image) // 2, image.shape[1] // 2) for image in IMAGES]
    patches = [
        image.reshape(rows, 2, columns, 2, 3).transpose(0, 2, 4, 1, 3).reshape(-1, 12)
        for image, (rows, columns) in zip(IMAGES, grids, strict=True)
    ]
    assert_same(inputs["pixel_values"], np.concatenate(patches).astype(np.float16))
    assert inputs["image_grid_thw"].tolist() == [[1, *grid] for grid in grids]


def test_one_image_is_a_batch_of_one_and_an_array_may_hold_many(make):
    processor = make("ViT")
    expected = IMAGES[0].transpose(2, 0, 1)[None].astype(np.float32)
    assert_same(processor(IMAGES[0])["pixel_values"], expected)
    assert_same(processor(np.stack(IMAGES[:1] * 2))["pixel_values"], expected.repeat(2, 0))


def test_a_pipe_is_read_once(make, tmp_path):
    Image.fromarray(IMAGES[0]).save(tmp_path / "a.png")
    os.mkfifo(pipe := tmp_path / "pipe")
    data = (tmp_path / "a.png").read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert np.array_equal(make("ViT")(pipe)["pixel_values"][0], IMAGES[0].transpose(2, 0, 1))


def test_a_text_that_is_no_path_gives_a_short_error(make):
    with pytest.raises(imgpre.FileError, match=r"^data:image.{0,500}too long$"):
        make("ViT")("data:image/jpeg;base64," + "A" * 10_000)


def test_failures_name_the_image(make, tmp_path):
    processor = make("ViT", threads=2)
    with pytest.raises(imgpre.DataError, match="image 1: .*does not pad"):
        processor(IMAGES)
    with pytest.raises(imgpre.DataError, match="image 1: "):
        processor([IMAGES[0], b"no image"])
    with pytest.raises(FileNotFoundError, match="gone.png"):
        processor([IMAGES[0], tmp_path / "gone.png"])
    with pytest.raises(imgpre.ArgumentError, match="no images"):
        processor([])
    with pytest.raises(imgpre.Error, match="no preprocessor_config.json"):
        imgpre.Processor(tmp_path)


def test_a_key_that_is_ignored_is_a_warning(make):
    with pytest.warns(imgpre.ImgpreWarning, match="do_sparkle"):
        make("ViT", {"do_sparkle": True})
