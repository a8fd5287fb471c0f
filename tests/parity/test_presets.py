"""The presets and tensorize's operators, against Pillow, torchvision, OpenCV and PyTorch."""

import cv2
import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image
from torchvision import transforms as T

from support import assert_same, data_folder, read_json_lines, run

BILINEAR, BICUBIC = T.InterpolationMode.BILINEAR, T.InterpolationMode.BICUBIC
IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
CLIP = [0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]
HALF = [0.5] * 3, [0.5] * 3

PRESETS = {
    "imagenet": ([T.Resize(256, BILINEAR), T.CenterCrop(224)], IMAGENET),
    "imagenet-v2": ([T.Resize(232, BILINEAR), T.CenterCrop(224)], IMAGENET),
    "dinov2": ([T.Resize(256, BICUBIC), T.CenterCrop(224)], IMAGENET),
    "clip": ([T.Resize(224, BICUBIC), T.CenterCrop(224)], CLIP),
    "vit": ([T.Resize((224, 224), BILINEAR)], HALF),
    "siglip": ([T.Resize((224, 224), BICUBIC)], HALF),
}


@pytest.fixture
def output(tmp_path):
    """A tensor's path; these are large, so each goes when its test ends."""
    yield tmp_path / "x.npy"
    (tmp_path / "x.npy").unlink(missing_ok=True)


def rows(folder, output, *options):
    """Pairs of a file and its row."""
    run("tensorize", *options, "--no-orient", "--alpha", "drop", folder, "-o", output)
    paths = [folder / line["name"] for line in read_json_lines(f"{output}.jsonl")]
    return zip(paths, np.load(output, mmap_mode="r"), strict=True)


def torchvision_result(preset, path):
    geometry, scaling = PRESETS[preset]
    transform = T.Compose([*geometry, T.ToTensor(), T.Normalize(*scaling)])
    return transform(Image.open(path).convert("RGB"))


@pytest.mark.parametrize("folder", ["photos", "kodak", "exif"])
@pytest.mark.parametrize("preset", PRESETS)
def test_presets_equal_torchvision_bit_for_bit(preset, folder, output):
    for path, row in rows(data_folder(folder), output, "--preset", preset):
        assert row.tobytes() == torchvision_result(preset, path).numpy().tobytes(), path


def letterbox(image, side=640):
    height, width = image.shape[:2]
    scale = side / max(height, width)
    width, height = round(width * scale), round(height * scale)
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    top, left = (side - height) // 2, (side - width) // 2
    margins = top, side - height - top, left, side - width - left
    return cv2.copyMakeBorder(image, *margins, cv2.BORDER_CONSTANT, value=(114, 114, 114))


@pytest.mark.parametrize("folder", ["photos", "kodak"])
def test_yolo_equals_an_opencv_letterbox(folder, output):
    for path, row in rows(data_folder(folder), output, "--preset", "yolo"):
        boxed = letterbox(np.asarray(Image.open(path).convert("RGB")))
        assert np.array_equal(row, boxed.transpose(2, 0, 1) / np.float32(255)), path


@pytest.mark.parametrize(
    ("name", "dtype"), [("f32", torch.float32), ("f16", torch.float16), ("bf16", torch.bfloat16)]
)
def test_safetensors_loads_in_torch(name, dtype, tmp_path):
    photos = data_folder("photos")
    options = ["--preset", "clip", "--dtype", name, "--labels", "dirs", "--sample", 9]
    run("tensorize", *options, photos, "-o", tmp_path / "x.safetensors")

    tensors = safetensors.torch.load_file(tmp_path / "x.safetensors")
    names = [line["name"] for line in read_json_lines(tmp_path / "x.safetensors.jsonl")]
    classes = sorted(path.name for path in photos.iterdir() if path.is_dir())
    expected = torch.stack([torchvision_result("clip", photos / name) for name in names])
    assert tensors["images"].dtype == dtype
    assert torch.equal(tensors["images"], expected.to(dtype))
    assert tensors["labels"].tolist() == [classes.index(name.split("/")[0]) for name in names]


@pytest.mark.parametrize("align_corners", [False, True])
def test_size_and_group_norm_equal_pytorch(align_corners, output):
    options = ["--size", "400x300", "--mean", 0.4, "--std", 0.5, "--group-norm", 3]
    options += ["--align-corners"] * align_corners
    for path, row in rows(data_folder("kodak"), output, *options):
        x = T.ToTensor()(Image.open(path))[None].double()
        x = torch.nn.functional.interpolate(
            x, (300, 400), mode="bicubic", align_corners=align_corners
        )
        expected = torch.nn.functional.group_norm((x - 0.4) / 0.5, 3)[0]
        assert_same(np.float64(row), expected.numpy(), 1e-4)
