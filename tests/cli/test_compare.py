"""compare measures as NumPy does, and names the slip that was made and no other."""

import json

import numpy as np
import pytest
from PIL import Image

from image_files import need_format
from support import noise, npy_bytes, run
from tensor_models import bicubic
from trees import make_classes, save

MEAN, STD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).reshape(2, 3, 1, 1)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scene(width, height, seed=0):
    """Detail at every scale, as in a photo."""
    layers = [
        np.asarray(
            Image.fromarray(noise(width // step, height // step, seed=seed)).resize(
                (width, height), Image.BICUBIC
            )
        )
        for step in (1, 2, 4, 8, 16)
    ]
    return np.mean(layers, axis=0).astype(np.uint8)


def batch(width=48, height=40):
    return np.stack([scene(width, height, i) for i in range(2)]).transpose(0, 3, 1, 2) / 255


def report(*args, status=3):
    return json.loads(run("compare", "--json", *args, status=status).stdout)


def compare(a, b, *more, status=3):
    for name, array in [("a.npy", a), ("b.npy", b)]:
        np.save(name, array.astype(np.float32) if array.dtype == np.float64 else array)
    return report("a.npy", "b.npy", *more, status=status)


def causes(result):
    return [entry["cause"] for entry in result["causes"]]


def test_measures_across_batches():
    rng = np.random.default_rng(0)
    a = rng.standard_normal((40, 3, 60, 70), np.float32)
    b = a + rng.standard_normal(a.shape, np.float32) / 50
    error = np.abs(a.astype(np.float64) - b)
    result = compare(a, np.asfortranarray(b), "--tolerance", 0.03)
    assert result["max_error"] == error.max()
    assert tuple(result["max_error_at"]) == np.unravel_index(error.argmax(), a.shape)
    assert result["mean_error"] == pytest.approx(error.mean())
    assert result["psnr"] == pytest.approx(10 * np.log10(np.ptp(a) ** 2 / np.mean(error**2)))
    assert (result["count"], result["differing"]) == (a.size, np.sum(error > 0.03))
    assert compare(a, b, "--tolerance", repr(float(error.max())), status=0)["causes"] == []


def test_images(tmp_path):
    a = save(tmp_path / "a.png", scene(48, 40))
    save(tmp_path / "a.bmp", a)
    assert report("a.png", "a.bmp", status=0)["psnr"] is None
    for same in [a, a.transpose(2, 0, 1)[None]]:
        run("compare", "a.png", "-", stdin=npy_bytes(same))

    b = save(tmp_path / "b.png", a[..., ::-1].copy())
    table = run("compare", "a.png", "b.png", status=3).stdout.decode()
    psnr = 10 * np.log10(255**2 / np.mean((a - b.astype(float)) ** 2))
    assert f"{psnr:.2f} dB" in table
    assert "BGR" in table


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda x: x[:, ::-1], ["order"]),
        (lambda x: x.transpose(0, 2, 3, 1), ["layout"]),
        (lambda x: x.transpose(0, 2, 3, 1).reshape(x.shape), ["layout"]),
        (lambda x: x[:, ::-1].transpose(0, 2, 3, 1), ["layout", "order"]),
        (lambda x: np.roll(x, 1, 3), ["shift"]),
        (lambda x: np.roll(x, (-1, 1), (2, 3)), ["shift"]),
        (lambda x: x * 255, ["scale"]),
        (lambda x: x - 0.02, ["scale"]),
        (lambda x: (x - MEAN) / STD, ["scale"]),
        (lambda x: (np.roll(x, 1, 2)[:, ::-1] - MEAN) / STD, ["order", "shift", "scale"]),
        (lambda x: x.astype(np.float16), ["rounding"]),
        (lambda x: x[::-1], ["content"]),
        (lambda x: x + np.random.default_rng(0).normal(0, 0.02, x.shape), []),
        (lambda x: x[:1], ["shape"]),
        (lambda x: x[..., 1:], ["shape"]),
    ],
)
def test_causes(change, expected):
    x = batch()
    assert causes(compare(x, change(x))) == expected
    assert causes(compare(change(x), x)) == expected


def test_causes_give_their_numbers():
    x = batch()
    assert "one pixel right and up" in compare(x, np.roll(x, (-1, 1), (2, 3)))["causes"][0]["text"]
    assert "A * 2,2,2 + -1,-1,-1" in compare(x, x * 2 - 1)["causes"][0]["text"]


@pytest.mark.parametrize("source", [scene, noise])
@pytest.mark.parametrize("shrink", [2, 4])
@pytest.mark.parametrize("filter_", [Image.BILINEAR, Image.BICUBIC])
def test_antialiasing(source, shrink, filter_):
    large = source(64 * shrink, 48 * shrink)
    smooth = np.asarray(Image.fromarray(large).resize((64, 48), filter_)).transpose(2, 0, 1) / 255
    jagged = bicubic(large.transpose(2, 0, 1) / 255, (48, 64))
    for pair, rough in [((smooth, jagged), "B"), ((jagged, smooth), "A")]:
        result = compare(*pair)
        assert causes(result) == ["antialiasing"]
        assert result["causes"][0]["text"].startswith(rough)


def test_recorded_layouts_where_the_shape_fits_both(tmp_path):
    make_classes(tmp_path / "in", size=(3, 3))
    for layout in ("nchw", "nhwc"):
        run("tensorize", "--layout", layout, "in", "-o", f"{layout}.npy")
    result = report("nchw.npy", "nhwc.npy")
    assert (causes(result), result["max_error"]) == (["layout"], 0)


def test_nan_never_passes_for_a_number():
    a = batch()
    b = a.copy()
    b[1, 2, 3, 4] = np.nan
    result = compare(a, b, "--tolerance", 1e30)
    assert (causes(result), result["differing"], result["b"]["nan"]) == (["nan"], 1, 1)
    b[0, 0, 0, 0] = np.inf
    assert compare(b, b, status=0)["a"]["infinite"] == 1
    assert compare(b, np.where(np.isinf(b), -b, b))["differing"] == 1


@pytest.mark.parametrize("shape", [(), (1,), (7,), (3, 1, 2, 5, 4), (0, 3), (3, 0, 2, 2)])
def test_any_rank(shape):
    a = np.arange(np.prod(shape), dtype=np.int64).reshape(shape) + (1 << 40)
    compare(a, a, status=0)
    assert compare(a, a + 1, status=3 if a.size else 0)["differing"] == a.size


def test_refusals(tmp_path):
    np.save("a.npy", np.zeros(9))
    (tmp_path / "short.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-1])
    (tmp_path / "page.png").write_text("<!DOCTYPE html>")
    for line, status, message in [
        ("a.npy", 2, "two tensors or images"),
        ("- -", 2, "standard input"),
        ("--tolerance -1 a.npy a.npy", 2, "--tolerance"),
        ("a.npy short.npy", 1, "short.npy: the file is cut short"),
        ("page.png a.npy", 1, "page.png: "),
        ("a.npy absent.npy", 1, "absent.npy: No such file"),
    ]:
        assert message in run("compare", *line.split(), status=status).stderr


def test_pages_that_are_not_compared_draw_a_warning():
    need_format("tiff")
    first, second = (Image.fromarray(noise(8, 8, seed=seed)) for seed in (0, 1))
    first.save("a.tif", save_all=True, append_images=[second])
    first.save("b.tif")
    said = run("compare", "a.tif", "b.tif").stderr
    assert "a.tif: warning: it has several pages" in said and "b.tif" not in said
