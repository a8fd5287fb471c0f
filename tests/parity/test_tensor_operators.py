"""The tensor operators through ctypes and samples/pytorch, against PyTorch in float64."""

import importlib
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from torchvision import transforms

import tensor_models
from support import BUILD, ROOT, apply, assert_same, noise

DTYPES = [torch.float32, torch.float16, torch.bfloat16]
ops = torch.ops.imgpre


@pytest.fixture(scope="module", autouse=True)
def samples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMGPRE_LIBRARY", str(BUILD / "libimgpre.so"))
        patch.syspath_prepend(ROOT / "samples" / "pytorch")
        importlib.import_module("imgpre_ops")
        yield


@pytest.fixture
def libimgpre():
    return importlib.import_module("libimgpre")


@pytest.fixture
def imgpre_dataset():
    return importlib.import_module("imgpre_dataset")


def normal(*shape, dtype=torch.float32, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def views(x):
    """The same values: packed, sliced out of more, fully transposed, and with channels last."""
    larger = torch.full([size + 2 for size in x.shape[:-1]] + [2 * x.shape[-1]], math.nan)
    sliced = larger.to(x.dtype)[(slice(1, -1),) * (x.dim() - 1) + (slice(1, None, 2),)].copy_(x)
    backwards = list(reversed(range(x.dim())))
    transposed = x.permute(backwards).contiguous().permute(backwards)
    return [x, sliced, transposed, x.movedim(1, -1).contiguous().movedim(-1, 1)]


def assert_close(actual, expected, dtype):
    """Within 1e-4, plus one unit in the last place for the 16-bit types."""
    assert (actual.dtype, actual.shape, expected.dtype) == (dtype, expected.shape, torch.float64)
    unit = 0 if dtype == torch.float32 else torch.finfo(dtype).eps
    allowed = 1e-4 + unit * expected.abs().log2().floor().exp2()
    assert ((actual.double() - expected).abs() <= allowed).all()


def reference_group_norm(x, groups, gamma=None, beta=None, eps=1e-5):
    gamma, beta = (None if given is None else given.double() for given in (gamma, beta))
    sizes = x.shape[0], x.shape[1], math.prod(x.shape[2:])
    return torch.native_group_norm(x.double().contiguous(), gamma, beta, *sizes, groups, eps)


def check_group_norm(x, *arguments):
    results = ops.group_norm(x, *arguments)
    for actual, expected in zip(results, reference_group_norm(x, *arguments), strict=True):
        assert_close(actual, expected, x.dtype)
    return results


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("rank", range(2, 9))
@pytest.mark.parametrize("groups", [1, 3, 12])
def test_group_norm_at_every_rank_and_view(dtype, rank, groups):
    x = normal(*(3, 12, 7, 5, 4, 2, 1, 3)[:rank], dtype=dtype)
    gamma, beta = normal(12, 2, dtype=dtype, seed=1).unbind(1)
    expected = check_group_norm(x, groups, gamma, beta)
    for view in views(x):
        assert all(map(torch.equal, ops.group_norm(view, groups, gamma, beta), expected))


@pytest.mark.parametrize("has_gamma, has_beta", [(False, False), (True, False), (False, True)])
def test_group_norm_options(has_gamma, has_beta):
    gamma, beta = normal(2, 4, seed=1)
    check_group_norm(
        normal(2, 4, 50, 64), 2, gamma if has_gamma else None, beta if has_beta else None, 0.25
    )


def test_unbiased_variance():
    x = normal(2, 4, 3)
    variance, mean = torch.var_mean(x.double().view(2, 2, 6), dim=2, keepdim=True, correction=1)
    expected = (x.view(2, 2, 6) - mean) / (variance + 1e-5).sqrt()
    assert_close(ops.group_norm(x, 2, unbiased=True)[0], expected.view(x.shape), x.dtype)
    assert ops.group_norm(normal(2, 4), 4, unbiased=True)[2].isnan().all()


HARD_DATA = {
    "mean 60000": lambda x: 60000 + 2 * x,
    "at the limit of f32 sums": lambda x: 2.6 + x,
    "two levels": lambda x: 0.7 + 0.53 * (x > 0),
    "a drifting mean": lambda x: x + torch.linspace(-500, 500, x.numel()).view(x.shape),
    "squares past f32": lambda x: 1e25 * x,
    "constant": lambda x: torch.full_like(x, 1234.567),
}


@pytest.mark.parametrize("name", HARD_DATA)
def test_variance_stays_right(name):
    x = HARD_DATA[name](normal(2, 4, 160, 201))
    out, mean, rstd = ops.group_norm(x, 2)
    expected = reference_group_norm(x, 2)
    assert_close(out, expected[0], x.dtype)
    torch.testing.assert_close(mean.double(), expected[1], rtol=1e-6, atol=1e-6 / rstd.min().item())
    torch.testing.assert_close(rstd.double(), expected[2], rtol=1e-5, atol=0)


def test_variance_of_tiny_values():
    out, _, _ = ops.group_norm(1e-24 * normal(1, 2, 4096), 1, eps=1e-60)
    assert_close(out, F.group_norm(normal(1, 2, 4096).double(), 1, eps=1e-12), out.dtype)


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_16_bit_data_far_from_zero(dtype):
    check_group_norm((60000 + 300 * normal(2, 4, 64, 64)).to(dtype), 2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_bad_value_spoils_only_its_group(dtype, value):
    x = normal(1, 4, 64, 64, dtype=dtype)
    clean = ops.group_norm(x, 2)[0]
    x[0, 3, 5, 5] = value
    out = ops.group_norm(x, 2)[0]
    assert torch.equal(out[:, :2], clean[:, :2]) and out[:, 2:].isnan().all()


def test_output_too_large_for_the_cache():
    x = normal(5, 16, 231, 233)
    assert torch.equal(check_group_norm(x, 8)[0][:1], ops.group_norm(x[:1], 8)[0])


@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize("cpu", ["c", ""])
def test_16_bit_results_are_the_f32_results_as_pytorch_rounds_them(dtype, cpu, monkeypatch):
    monkeypatch.setenv("IMGPRE_CPU", cpu)
    every_value = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(dtype).view(1, 1, 64, -1)
    for height, width in [(64, 1024), (64, 2048), (101, 777)]:
        expected = ops.bicubic(every_value.float(), height, width).to(dtype)
        actual = ops.bicubic(every_value, height, width)
        torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


RESIZES = [
    {"size": (46, 62)},
    {"size": (23, 31)},
    {"size": (9, 100)},
    {"size": (1, 1)},
    {"scale_factor": (2.0, 2.0)},
    {"scale_factor": (1.7, 0.3)},
    {"scale_factor": (1.02, 1.01)},
    {"scale_factor": (1.7, 0.3), "recompute_scale_factor": True},
]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("resize", RESIZES, ids=str)
def test_bicubic_in_every_mode_and_view(dtype, align_corners, resize):
    x = normal(2, 5, 23, 31, dtype=dtype)
    expected = F.interpolate(x.double(), mode="bicubic", align_corners=align_corners, **resize)
    scales = () if "recompute_scale_factor" in resize else resize.get("scale_factor", ())
    arguments = *expected.shape[2:], align_corners, *scales
    out = ops.bicubic(x, *arguments)
    assert_close(out, expected, dtype)
    for view in views(x):
        assert torch.equal(ops.bicubic(view, *arguments), out)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 1), (2, 5000)])
@pytest.mark.parametrize("align_corners", [False, True])
def test_bicubic_on_thin_inputs(shape, align_corners):
    x = normal(1, 1, *shape).expand(2, 3, *shape)
    size = 5, shape[1] * 7 // 3
    expected = F.interpolate(x.double(), size, mode="bicubic", align_corners=align_corners)
    assert_close(ops.bicubic(x, *size, align_corners), expected, x.dtype)


def test_nhwc_descriptors(libimgpre):
    def nhwc(tensor):
        return libimgpre.describe(tensor, libimgpre.NHWC)

    x, gamma = normal(2, 6, 9, 11), normal(6)
    stored = x.permute(0, 2, 3, 1).contiguous()

    out = torch.empty(2, 13, 5, 6)
    libimgpre.run_operator("bicubic", libimgpre.Bicubic(nhwc(stored), 13, 5), nhwc(out), threads=2)
    assert torch.equal(out.permute(0, 3, 1, 2), ops.bicubic(x, 13, 5))

    statistics = torch.empty(3, 2, 2).permute(1, 2, 0)
    args = libimgpre.GroupNorm(nhwc(stored), libimgpre.describe(gamma), None, 2, 6, 99, 3, 1e-5)
    outputs = nhwc(stored), *map(libimgpre.describe, statistics)
    libimgpre.run_operator("group_norm", args, *outputs, threads=2)
    results = stored.permute(0, 3, 1, 2), *statistics
    assert all(map(torch.equal, results, ops.group_norm(x, 3, gamma)))


def test_empty_tensors():
    assert ops.bicubic(torch.empty(0, 3, 4, 4), 5, 6).shape == (0, 3, 5, 6)
    for x in torch.empty(0, 4, 3), torch.empty(2, 4, 0):
        results = ops.group_norm(x, 2)
        assert [result.shape for result in results] == [x.shape, (len(x), 2), (len(x), 2)]


def test_the_numpy_models_agree_with_pytorch():
    x = normal(2, 4, 9, 11).double()
    expected = F.interpolate(x, scale_factor=(1.7, 0.6), mode="bicubic").numpy()
    assert_same(tensor_models.bicubic(x.numpy(), (15, 6), scales=(1.7, 0.6)), expected, 1e-12)
    assert_same(tensor_models.group_norm(x.numpy(), 2)[0], F.group_norm(x, 2).numpy(), 1e-12)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("align_corners", [False, True])
def test_the_image_step_is_the_operator(channels, align_corners):
    chain = "resize-bicubic --scale 1.7,0.8" + " --align-corners" * align_corners

    def planes(image):
        return torch.from_numpy(np.atleast_3d(image)).permute(2, 0, 1)[None]

    image = noise(53, 41, channels, np.float32)
    expected = ops.bicubic(planes(image), 32, 90, align_corners, 0.8, 1.7)
    assert torch.equal(planes(apply(chain, image)), expected)

    image = noise(53, 41, channels)
    expected = F.interpolate(
        planes(image).float(), scale_factor=(0.8, 1.7), mode="bicubic", align_corners=align_corners
    )
    assert (planes(apply(chain, image)) - expected.round().clamp(0, 255)).abs().max() <= 1


def test_views_are_passed_without_a_copy(libimgpre):
    whole = normal(4, 6, 8, 8)
    described = libimgpre.describe(whole[1:, ::2].transpose(2, 3)).contents
    assert (described.data, described.offset) == (whole.data_ptr(), 384)
    assert described.strides[:4] == [384, 128, 1, 8]


def test_refusals_carry_the_library_message():
    with pytest.raises(RuntimeError, match="groups is 3, but must be above 0 and divide the 4"):
        ops.group_norm(normal(2, 4, 5), 3)
    with pytest.raises(RuntimeError, match="no tensors of torch.float64"):
        ops.bicubic(normal(1, 1, 2, 2).double(), 4, 4)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_opcheck(layout):
    x = normal(2, 4, 6, 5).contiguous(memory_format=layout)
    torch.library.opcheck(ops.group_norm.default, (x, 2, normal(4), None, 1e-3, True))
    torch.library.opcheck(ops.bicubic.default, (x, 12, 10, False, 2.0, 2.0))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@torch.no_grad()
def test_a_network_with_the_operators_swapped_in(layout):
    torch.manual_seed(0)
    first, last = torch.nn.Conv2d(3, 16, 3, stride=2), torch.nn.Conv2d(16, 5, 3)
    gamma, beta = normal(2, 16)
    x = normal(2, 3, 33, 41).contiguous(memory_format=layout)

    def network(normalise, enlarge):
        return last(enlarge(normalise(first(x), 4, gamma, beta).relu()))

    expected = network(F.group_norm, lambda x: F.interpolate(x, (32, 40), mode="bicubic"))
    actual = network(lambda *a: ops.group_norm(*a)[0], lambda x: ops.bicubic(x, 32, 40))
    torch.testing.assert_close(actual, expected, rtol=0, atol=1e-4)


@pytest.fixture
def photos(tmp_path):
    paths = [tmp_path / f"{index}.{'png' if index % 2 else 'jpg'}" for index in range(6)]
    for index, path in enumerate(paths):
        Image.fromarray(noise(300 + 9 * index, 320, seed=index)).save(path)
    return paths


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_dataset_in_forked_workers_equals_torchvision(imgpre_dataset, photos):
    transform = transforms.Compose(
        [
            transforms.Resize(256),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ]
    )
    expected = torch.stack([transform(Image.open(path)) for path in photos])
    items = [(path, label) for label, path in enumerate(photos)]
    dataset = imgpre_dataset.ImageDataset("tensorize --preset imagenet", items)

    # The parent has used the library, with threads too, before it forks.
    assert torch.equal(dataset[0][0], expected[0])
    ops.bicubic(expected, 300, 300)
    loader = torch.utils.data.DataLoader(
        dataset, batch_size=2, num_workers=2, multiprocessing_context="fork", timeout=120
    )
    images, labels = map(torch.cat, zip(*loader, strict=True))
    assert torch.equal(images, expected) and labels.tolist() == list(range(6))


def test_a_chain_can_be_pickled_and_shared_by_threads(imgpre_dataset, photos):
    chain = pickle.loads(pickle.dumps(imgpre_dataset.Chain("flip --vertical")))
    with ThreadPoolExecutor(3) as pool:
        for path, pixels in zip(photos * 4, pool.map(chain, photos * 4), strict=True):
            assert_same(pixels.numpy(), np.asarray(Image.open(path))[::-1])
    with pytest.raises(RuntimeError, match="absent.png"):
        chain(photos[0].with_name("absent.png"))
