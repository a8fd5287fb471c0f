"""How --hf-config finds, reads and refuses configs. tests/parity holds the classes to theirs."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from support import assert_same, noise, npy_bytes, run
from text_dialects import ENCODINGS

PHOTO = noise(75, 50)
NEAREST, BILINEAR, BICUBIC = 0, 2, 3
HALF = (0.5, 0.5)
CLIP = ([0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711])


def model(resized, resample, crop, normalisation, factor=1 / 255):
    """Sizes are (width, height)."""
    pixels = np.asarray(Image.fromarray(PHOTO).resize(resized, resample))
    if crop:
        left, top = (resized[0] - crop[0]) // 2, (resized[1] - crop[1]) // 2
        pixels = pixels[top : top + crop[1], left : left + crop[0]]
    mean, std = normalisation
    return ((pixels * factor - mean) / std).transpose(2, 0, 1)[None].astype(np.float32)


@pytest.fixture
def tensorize(tmp_path):
    def with_config(config, *options, image=PHOTO, status=0):
        path = tmp_path / "config.json"
        path.write_bytes(config if isinstance(config, bytes) else json.dumps(config).encode())
        result = run(
            "tensorize", "--hf-config", path, *options, stdin=npy_bytes(image), status=status
        )
        return result.stderr if status else np.load(io.BytesIO(result.stdout))

    return with_config


def named(name, **keys):
    return {"image_processor_type": f"{name}ImageProcessor", **keys}


VIT = ((224, 224), BILINEAR, None, HALF)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"feature_extractor_type": "ViTFeatureExtractor"}, VIT),
        ({"image_processor_type": "ViTImageProcessorFast"}, VIT),
        ({"image_processor_type": "ViTImageProcessorPil"}, VIT),
        ({"image_processor": named("ViT", size=None)}, VIT),
        ({"size": 16, "do_resize": True}, ((16, 16), BILINEAR, None, HALF)),
        ({"size": [16, 16], "crop_size": 9}, ((16, 16), BILINEAR, (9, 9), HALF)),
        (named("ViT", size=8, image_mean=0.25, image_std=[2]), ((8, 8), BILINEAR, None, (0.25, 2))),
        (b'{"size": 9, "size": 8}', ((8, 8), BILINEAR, None, HALF)),
    ],
    ids=str,
)
def test_the_forms_that_configs_come_in(tensorize, config, expected):
    assert_same(tensorize(config), model(*expected), tolerance=1e-6)


def chain_of(path, *options, status=0):
    result = run("tensorize", "--hf-config", path, "--dry-run", *options, status=status)
    return result.stdout.decode() + result.stderr


def test_a_folder_is_searched_in_transformers_order(tmp_path):
    def add(name, config):
        (tmp_path / name).write_text(json.dumps(config))

    add("config.json", {"model_type": "vit"})
    add("processor_config.json", {"processor_class": "LlavaProcessor"})
    assert "it has no preprocessor_config.json" in chain_of(tmp_path, status=2)
    add("config.json", {"pretrained_cfg": {"input_size": [3, 70, 70]}})
    assert "--short 80 " in chain_of(tmp_path)
    assert "--short 160 " in chain_of(tmp_path, "--size", 140)
    add("preprocessor_config.json", named("ViT", size=11))
    assert "--size 11 " in chain_of(tmp_path)
    add("processor_config.json", {"image_processor": named("ViT", size=12)})
    assert "--size 12 " in chain_of(f"{tmp_path}/")


def test_the_name_of_a_model_is_not_a_path(tmp_path):
    assert "fetches no model" in chain_of(tmp_path / "Qwen/Qwen2-VL-2B", status=2)


def test_keys_that_the_class_does_not_read_are_named(tmp_path):
    config = named("Segformer", do_center_crop=True, reduce_labels=True, do_pad=False, extra=None)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(config))
    assert chain_of(tmp_path).endswith(": do_center_crop, reduce_labels\n")


@pytest.mark.parametrize("dtype", ["f32", "u8"])
@pytest.mark.parametrize("backend", ["pillow", "torchvision"])
@pytest.mark.parametrize(
    "config",
    [
        named("EfficientNet", size=20, rescale_offset=True),
        named("Nougat", size=[40, 30]),
        named("Owlv2", size=16),
    ],
    ids=str,
)
def test_the_chain_of_a_dry_run_does_the_same(tensorize, tmp_path, config, backend, dtype):
    options = ["--hf-backend", backend, "--dtype", dtype]
    expected = tensorize(config, *options)
    typed = run(*chain_of(tmp_path / "config.json", *options).split(), stdin=npy_bytes(PHOTO))
    assert_same(np.load(io.BytesIO(typed.stdout)), expected)


def test_options_that_a_class_cannot_obey(tensorize):
    assert "--size cannot scale" in tensorize(named("Nougat"), "--size", 64, status=2)
    refusal = tensorize({"pretrained_cfg": {}}, "--hf-backend", "torchvision", status=2)
    assert "timm has only --hf-backend pillow" in refusal
    refusal = run("tensorize", "--preset", "vit", "--hf-backend", "pillow", "--dry-run", status=2)
    assert "--hf-backend needs --hf-config" in refusal.stderr


def test_reduced_labels(tensorize):
    labels = np.uint8([[0, 1, 2, 254, 255]])
    config = named("Segformer", do_resize=False, do_reduce_labels=True)
    assert tensorize(config, "--mask", image=labels).ravel().tolist() == [255, 0, 1, 253, 255]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (named("Bit", size=256), ((48, 32), BICUBIC, (28, 28), CLIP)),
        (named("Bit", size=255), ((46, 31), BICUBIC, (28, 28), CLIP)),
        (named("CLIP", do_center_crop=False), ((42, 28), BICUBIC, (28, 28), CLIP)),
        (named("DeiT"), ((32, 32), BICUBIC, (28, 28), HALF)),
        (named("ViT"), ((28, 28), BILINEAR, None, HALF)),
    ],
    ids=str,
)
def test_size_scales_the_geometry(tensorize, config, expected):
    assert_same(tensorize(config, "--size", 28), model(*expected), tolerance=1e-6)


def test_16_bit_images_are_scaled_by_their_own_range(tensorize):
    config = named("ViT", do_resize=False, rescale_factor=0.00392156862745098)
    deep = tensorize(config, image=PHOTO.astype(np.uint16) * 257)
    assert_same(deep, model((75, 50), NEAREST, None, HALF), tolerance=1e-6)


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS.keys())
def test_a_config_in_any_encoding(tensorize, encode):
    text = json.dumps(named("ViT", size=8), indent=2) + "\n"
    assert_same(tensorize(encode(text)), model((8, 8), BILINEAR, None, HALF), tolerance=1e-6)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (named("Gemma3", do_pan_and_scan=True), "do_pan_and_scan is not implemented"),
        (named("ViT", do_center_crop=True), "crop_size must hold height and width"),
        ({"pretrained_cfg": {"crop_mode": "rrc"}}, "crop_mode must be one of center, squash"),
        ({"pretrained_cfg": {"input_size": [224, 224]}}, "input_size must hold 1 or 3 channels"),
        (named("ViTMatte"), "the rules of ViTMatteImageProcessor are not implemented"),
        ({"model_type": "vit", "image_size": 224}, "it has no image_processor_type"),
        ({"size": 256, "crop_size": 224}, "it has no image_processor_type"),
        ([1], "it must hold a JSON object"),
        (named("ViT", size=0), "size must be a whole number from 1 to 65536"),
        (named("ViT", size={"height": 8}), "size must be a whole number"),
        (named("CLIP", size={"longest_edge": 8}), "CLIP takes no size with only longest_edge"),
        (named("ViT", size={"shortest_edge": 8, "height": 9, "width": 9}), "size must be a whole"),
        (named("ViT", resample=5), "resample must be 0 (nearest)"),
        (named("ViT", do_resize="no"), "do_resize must be true or false"),
        (named("ViT", rescale_factor=0), "rescale_factor must be a number above 0"),
        (named("ViT", image_mean=[1, 2]), "image_mean must hold 1 or 3 numbers, not 2"),
        (named("ViT", image_std=[1, None, 1]), "image_std must hold only numbers"),
        (b"", "it is empty"),
        (b'{\n"size": 8,\n}', "line 3: not valid JSON"),
        (b"<!DOCTYPE html>", "line 1: not valid JSON at or just before '<!DOCTYPE html>'"),
    ],
    ids=str,
)
def test_a_bad_config_is_refused_with_its_cause(tensorize, config, message):
    assert f"config.json: {message}" in tensorize(config, status=2)
