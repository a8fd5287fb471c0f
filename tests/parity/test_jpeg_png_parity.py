"""JPEG and PNG against Pillow, libvips and OpenCV, on real files."""

import cv2
import numpy as np
import pytest
import pyvips
from PIL import Image, ImageOps

from image_files import opened, saved
from support import assert_same, data_folder, decode, npy_bytes, read_json_lines, run


def test_pngsuite_equals_libvips(tmp_path):
    folder = data_folder("pngsuite")
    run("convert", folder, "-f", "npy", "-o", f"{tmp_path}/", status=3)
    for path in sorted(folder.glob("*.png")):
        output = tmp_path / f"{path.stem}.npy"
        is_corrupt = path.name.startswith("x")
        assert output.exists() != is_corrupt, path.name
        if not is_corrupt:
            expected = np.atleast_3d(pyvips.Image.new_from_file(path).numpy())
            actual = np.atleast_3d(np.load(output))
            assert actual.dtype == expected.dtype, path.name
            assert np.array_equal(actual, expected), path.name


def test_pngsuite_fits_one_tensor(tmp_path):
    chain = ["resize", "--size", 8, "+", "tensorize"]
    run(*chain, data_folder("pngsuite"), "-o", tmp_path / "x.npy", status=3)
    for item in read_json_lines(tmp_path / "x.npy.jsonl"):
        assert (item["status"] == "failed") == item["name"].startswith("x"), item


def test_orientations_equal_pillows():
    for path in sorted(data_folder("exif").glob("*.jpg")):
        image = Image.open(path)
        assert_same(decode(path, "--no-orient"), np.asarray(image))
        assert np.array_equal(decode(path), ImageOps.exif_transpose(image)), path.name


@pytest.mark.parametrize(("name", "pattern"), [("photos", "*.[jJ]*"), ("kodak", "*.png")])
def test_real_files_equal_pillows(name, pattern, tmp_path):
    folder = data_folder(name)
    run("convert", "--no-orient", folder, "--sample", 100, "-f", "npy", "-o", f"{tmp_path}/")
    outputs = {
        path: tmp_path / path.relative_to(folder).with_suffix(".npy")
        for path in folder.rglob(pattern)
    }
    sampled = [path for path, output in outputs.items() if output.exists()]
    assert sampled
    for path in sampled:
        image = Image.open(path)
        expected = image if image.mode == "L" else image.convert("RGB")
        assert np.array_equal(np.load(outputs[path]), expected), path.name


def kodak_photos():
    return [np.asarray(Image.open(path)) for path in sorted(data_folder("kodak").glob("*.png"))]


def test_written_jpeg_has_pillows_pixels():
    for photo in kodak_photos()[:3]:
        ours = run("convert", "-f", "jpg", "--quality", 85, stdin=npy_bytes(photo)).stdout
        assert np.array_equal(opened(ours), opened(saved(photo, "JPEG", quality=85)))


def test_fast_png_is_no_larger_than_opencvs():
    for photo in kodak_photos():
        blurred = cv2.GaussianBlur(photo, (0, 0), 1)
        ours = run("convert", "-f", "png", stdin=npy_bytes(blurred)).stdout
        assert np.array_equal(opened(ours), blurred)
        assert len(ours) <= len(cv2.imencode(".png", blurred[..., ::-1])[1])


def test_small_png_is_smaller_than_fast():
    for photo in kodak_photos()[:3]:
        fast, small = (
            run("convert", "-f", "png", "--compress", level, stdin=npy_bytes(photo)).stdout
            for level in ["fast", "small"]
        )
        assert np.array_equal(opened(small), photo)
        assert len(small) < len(fast)
