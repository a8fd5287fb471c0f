"""resize like torchvision and skimage, Pillow's reducing gap, and the sizes of --rule."""

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage
from timm.data.transforms import ResizeKeepRatio
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional
from transformers import image_transforms, image_utils
from transformers.models.dpt import image_processing_dpt as dpt
from transformers.models.gemma4 import image_processing_gemma4 as gemma4
from transformers.models.glm4v import image_processing_glm4v as glm4v
from transformers.models.idefics3 import image_processing_idefics3 as idefics3
from transformers.models.pixtral import image_processing_pixtral as pixtral
from transformers.models.qwen2_vl import image_processing_qwen2_vl as qwen2_vl
from transformers.models.sam import image_processing_sam as sam
from transformers.models.siglip2 import image_processing_siglip2 as siglip2
from transformers.models.yolos import image_processing_yolos as yolos

from support import apply, assert_same, noise, npy_bytes, run

MODES = {
    "nearest": InterpolationMode.NEAREST_EXACT,
    "bilinear": InterpolationMode.BILINEAR,
    "bicubic": InterpolationMode.BICUBIC,
}
RESIZES = [(1, 1, 5, 3), (9, 1, 4, 6), (30, 20, 30, 7), (3, 400, 5, 90), (4001, 7, 333, 9)]
RESIZES += [(98, 24, 49, 12), (999, 5, 2, 5), *np.random.default_rng(2).integers(2, 200, (25, 4))]


def resizes(dtype):
    for i, (width, height, *size) in enumerate(RESIZES):
        yield noise(width, height, (3, 1, 4)[i % 3], dtype), int(size[0]), int(size[1])


def torchvision_resize(image, width, height, *options, **named):
    planes = torch.from_numpy(np.atleast_3d(image)).permute(2, 0, 1).contiguous()
    resized = functional.resize(planes, [height, width], *options, **named)
    return resized.permute(1, 2, 0).numpy().reshape(height, width, *image.shape[2:])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 0), (np.float32, 1e-6)])
@pytest.mark.parametrize("name", MODES)
def test_like_torchvision(name, dtype, tolerance):
    for image, width, height in resizes(dtype):
        result = apply(f"resize --size {width}x{height} --filter {name} --like torchvision", image)
        assert_same(result, torchvision_resize(image, width, height, MODES[name]), tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 1), (np.float32, 1e-6)])
def test_like_torchvision_without_antialiasing(dtype, tolerance):
    for image, width, height in resizes(dtype):
        chain = f"resize --size {width}x{height} --filter bilinear --like torchvision"
        expected = torchvision_resize(image, width, height, antialias=False)
        assert_same(apply(f"{chain} --antialias off", image), expected, tolerance)


def test_like_skimage_is_scipys_blur_and_zoom():
    for image, width, height in resizes(np.float32):
        steps = np.divide(image.shape, (height, width, *image.shape[2:]))
        blurred = ndimage.gaussian_filter(image, np.maximum(steps - 1, 0) / 2, mode="mirror")
        expected = ndimage.zoom(blurred, 1 / steps, order=1, mode="mirror", grid_mode=True)
        result = apply(f"resize --size {width}x{height} --filter bilinear --like skimage", image)
        assert_same(result, expected, 1e-6)


@pytest.mark.parametrize("gap", [1, 2])
def test_reducing_gap(gap):
    for image, width, height in resizes(np.uint8):
        size = (width // 4 + 1, height // 3 + 1)
        expected = Image.fromarray(image).resize(size, reducing_gap=gap)
        result = apply(f"resize --size {size[0]}x{size[1]} --reducing-gap {gap}", image)
        assert_same(result, np.asarray(expected))


def blank(height, width):
    return torch.empty(3, height, width, device="meta")


def dpt_size(keeps_aspect):
    def size(height, width):
        sides = dpt.get_resize_output_image_size(blank(height, width), (40, 56), keeps_aspect, 16)
        return sides.height, sides.width

    return size


SIZES = {
    "--short 30 --max-long 50": lambda h, w: functional._geometry._compute_resized_output_size(
        (h, w), [30], 50
    ),
    "--short 30 --max-long 50 --rule detr": lambda *size: (
        image_transforms.get_size_with_aspect_ratio(size, 30, 50)
    ),
    "--short 30 --max-long 50 --rule yolos": lambda *size: yolos.get_size_with_aspect_ratio_yolos(
        size, 30, 50, None
    ),
    "--long 49 --rule sam": lambda *size: sam.SamImageProcessor._get_preprocess_shape(
        None, size, 49
    ),
    "--fit 49x30 --rule hf-fit": lambda *size: image_utils.get_image_size_for_max_height_width(
        size, 30, 49
    ),
    "--fit 49x30 --rule timm-fit": lambda *size: ResizeKeepRatio.get_params(
        blank(*size), (30, 49), 1.0
    ),
    "--cover 9x7 --rule timm-cover": lambda *size: ResizeKeepRatio.get_params(
        blank(*size), (7, 9), 0.0
    ),
    "--size 56x40 --multiple 16 --rule dpt": dpt_size(True),
    "--size 56x40 --multiple 16 --rule dpt-stretch": dpt_size(False),
    "--multiple 6 --min-area 400 --max-area 1500": lambda *size: qwen2_vl.smart_resize(
        *size, 6, 400, 1500
    ),
    "--multiple 6 --min-area 400 --max-area 1500 --rule glm4v": lambda *size: glm4v.smart_resize(
        2, *size, 2, 6, 800, 3000
    ),
    "--fit 49 --multiple 4 --round up --rule pixtral": lambda *size: (
        pixtral.get_resize_output_image_size(blank(*size), 49, 4, "channels_first")
    ),
    "--multiple 4 --max-area 480 --rule siglip2": lambda *size: (
        siglip2.get_image_size_for_max_num_patches(*size, 4, 30)
    ),
    "--multiple 6 --max-area 360 --rule gemma4": lambda *size: (
        gemma4.get_aspect_ratio_preserving_size(*size, 2, 90, 3)
    ),
    "--long 49 --max-long 4096 --rule idefics3": lambda *size: (
        idefics3.get_resize_output_image_size(blank(*size), 49)
    ),
}


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    for height, width in np.random.default_rng(3).integers(1, 100, (400, 2)):
        (folder / f"{height}x{width}.npy").write_bytes(npy_bytes(np.zeros((height, width), "u1")))
    return folder


@pytest.mark.parametrize("options", SIZES)
def test_sizes_equal_their_owners(options, shapes, tmp_path):
    run("resize", *options.split(), "--filter", "nearest", *shapes.iterdir(), "-o", f"{tmp_path}/")
    for path in shapes.iterdir():
        expected = tuple(SIZES[options](*map(int, path.stem.split("x"))))
        # Where the owner's side shrinks to nothing, it fails.
        assert np.load(tmp_path / path.name).shape == expected or 0 in expected, path.name
