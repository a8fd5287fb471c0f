"""--hf-config against a model of Hugging Face's processors, made of Pillow and NumPy."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from support import assert_same, noise, npy_bytes, run
from text_dialects import ENCODINGS

PHOTO = noise(75, 50)
NEAREST, LANCZOS, BILINEAR, BICUBIC = range(4)
HALF = (0.5, 0.5)
IMAGENET = ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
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


CLASSES = [
    (named("Beit"), ((256, 256), BICUBIC, (224, 224), HALF)),
    (named("Bit"), ((336, 224), BICUBIC, (224, 224), CLIP)),
    (named("Blip"), ((384, 384), BICUBIC, None, CLIP)),
    (named("ChineseCLIP", size=[30, 30], crop_size=27), ((30, 30), BICUBIC, (27, 27), CLIP)),
    (named("CLIP"), ((336, 224), BICUBIC, (224, 224), CLIP)),
    (named("CLIP", size=21, crop_size=20), ((31, 21), BICUBIC, (20, 20), CLIP)),
    (named("ConvNext"), ((384, 384), BILINEAR, None, HALF)),
    (named("ConvNext", size=224), ((384, 256), BILINEAR, (224, 224), HALF)),
    (named("ConvNext", size=30, crop_pct=0.95), ((46, 31), BILINEAR, (30, 30), HALF)),
    (named("DeiT"), ((256, 256), BICUBIC, (224, 224), HALF)),
    (named("DeiT", size=30, do_center_crop=False), ((30, 30), BICUBIC, None, HALF)),
    (named("Levit"), ((384, 256), BICUBIC, (224, 224), IMAGENET)),
    (named("MobileNetV1"), ((384, 256), BILINEAR, (224, 224), HALF)),
    (named("MobileNetV2"), ((384, 256), BILINEAR, (224, 224), HALF)),
    (named("PoolFormer"), ((372, 248), BICUBIC, (224, 224), IMAGENET)),
    (named("Pvt"), ((224, 224), BILINEAR, None, IMAGENET)),
    (named("Segformer", size=32), ((32, 32), BILINEAR, None, IMAGENET)),
    (named("Siglip"), ((224, 224), BICUBIC, None, HALF)),
    (named("ViT", crop_size=8, do_center_crop=True), ((224, 224), BILINEAR, None, HALF)),
    (named("ViT", size={"height": 9, "width": 20}, resample=1), ((20, 9), LANCZOS, None, HALF)),
    (named("ViT", size=[9, 20], resample=0), ((20, 9), NEAREST, None, HALF)),
    (named("ViT", do_resize=False, do_normalize=False), ((75, 50), NEAREST, None, (0, 1))),
    (named("ViT", size=8, image_mean=0.25, image_std=[2]), ((8, 8), BILINEAR, None, (0.25, 2))),
    (named("ViT", size=8, do_rescale=False), ((8, 8), BILINEAR, None, HALF, 1)),
    (named("ViT", size=8, rescale_factor=1 / 127.5), ((8, 8), BILINEAR, None, HALF, 2 / 255)),
    ({"feature_extractor_type": "ViTFeatureExtractor"}, ((224, 224), BILINEAR, None, HALF)),
    ({"image_processor_type": "ViTImageProcessorFast"}, ((224, 224), BILINEAR, None, HALF)),
    ({"image_processor": named("Siglip", size=None)}, ((224, 224), BICUBIC, None, HALF)),
    ({"size": 16, "do_resize": True}, ((16, 16), BILINEAR, None, HALF)),
]


@pytest.mark.parametrize(("config", "expected"), CLASSES, ids=str)
def test_each_class_has_its_own_rules_and_defaults(tensorize, config, expected):
    assert_same(tensorize(config), model(*expected), tolerance=1e-6)


def test_mobilevit_flips_channels_and_does_not_normalise(tensorize):
    expected = model((54, 36), BILINEAR, (32, 32), (0, 1))[:, ::-1]
    assert_same(tensorize(named("MobileViT", size=36, crop_size=32)), expected, tolerance=1e-6)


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
        (named("Detr"), "the rules of DetrImageProcessor are not implemented"),
        (named("ViTMatte"), "the rules of ViTMatteImageProcessor are not implemented"),
        ({"model_type": "vit", "image_size": 224}, "it has no image_processor_type"),
        ({"size": 256, "crop_size": 224}, "it has no image_processor_type"),
        ([1], "it must hold a JSON object"),
        (named("ViT", size=0), "size must be a whole number from 1 to 65536"),
        (named("ViT", size={"height": 8}), "size must be a whole number"),
        (named("CLIP", size={"longest_edge": 8}), "a size with longest_edge is not implemented"),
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
