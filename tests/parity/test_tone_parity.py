"""gray, lut, equalize, flatfield and color, against Pillow and OpenCV."""

import cv2
import numpy as np
import pytest
from PIL import Image

from support import apply, assert_same, data_folder, noise

ODD_SIZES = [(1, 1), (1, 9), (9, 1), (2, 3), (7, 5), (31, 33), (64, 40), (65, 40), (257, 19)]


@pytest.fixture(scope="module", params=["odd sizes", "kodak"])
def photos(request):
    if request.param == "odd sizes":
        return [noise(*size) for size in ODD_SIZES]
    paths = sorted(data_folder("kodak").glob("*.png"))
    assert paths
    return [np.asarray(Image.open(path).convert("RGB")) for path in paths]


@pytest.fixture(scope="module")
def grays(photos):
    return [cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) for photo in photos]


@pytest.fixture(scope="module")
def every_colour():
    return np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()


def assert_within(actual, expected, tolerance=0):
    """Faster than assert_same, for large images."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert cv2.norm(actual, expected, cv2.NORM_INF) <= tolerance


def test_gray_equals_pillow_for_every_colour(every_colour):
    assert_within(
        apply("gray", every_colour), np.asarray(Image.fromarray(every_colour).convert("L"))
    )


def test_gray_equals_pillow(photos):
    for photo in photos:
        assert_within(apply("gray", photo), np.asarray(Image.fromarray(photo).convert("L")))


def test_alpha_goes_as_in_pillow():
    level, alpha = np.indices((256, 256), np.uint8)
    image = Image.fromarray(np.dstack([level, 255 - level, level // 2, alpha]))
    expected = Image.new("RGB", image.size, "white")
    expected.paste(image, mask=image)
    assert_same(apply("convert --channels 3", np.asarray(image)), np.asarray(expected))


@pytest.mark.parametrize("columns", [1, 3])
def test_table_equals_opencv(tmp_path, photos, columns):
    table = noise(columns, 256, 1)
    np.savetxt(tmp_path / "table.txt", table, fmt="%d")
    for photo in photos:
        expected = cv2.LUT(photo, table.reshape(256, 1, columns))
        assert_within(apply("lut --table", photo, tmp_path / "table.txt"), expected)


@pytest.mark.parametrize("name", ["viridis", "turbo", "jet", "hot"])
def test_colormap_equals_opencv(grays, name):
    for image in [np.arange(256, dtype=np.uint8)[None], *grays[:9]]:
        expected = cv2.applyColorMap(image, getattr(cv2, f"COLORMAP_{name.upper()}"))
        assert_within(apply(f"lut --colormap {name}", image), expected[..., ::-1].copy())


def test_equalize_equals_opencv(grays):
    for image in grays:
        assert_within(apply("equalize", image), cv2.equalizeHist(image))


@pytest.mark.parametrize(
    ("clip", "tiles"), [(2, (8, 8)), (40, (5, 3)), (0, (1, 1)), (0.01, (4, 7)), (3, (100, 60))]
)
def test_clahe_equals_opencv(grays, clip, tiles):
    chain = f"equalize --clahe --clip {clip} --tiles {tiles[0]}x{tiles[1]}"
    for image in grays:
        assert_within(apply(chain, image), cv2.createCLAHE(clip, tiles).apply(image))


@pytest.mark.parametrize("clip", [2, 500])
def test_16_bit_clahe_equals_opencv(grays, clip):
    for image in grays[:9]:
        deep = image * np.uint16(256) + noise(*image.shape[::-1], 1)
        expected = cv2.createCLAHE(clip, (5, 4)).apply(deep)
        assert_within(apply(f"equalize --clahe --clip {clip} --tiles 5x4", deep), expected)


@pytest.mark.parametrize("side", [3, 31, 101])
def test_auto_flatfield_equals_opencv(photos, grays, side):
    for image in photos[:9] + grays:
        closing = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
        expected = cv2.divide(
            image.reshape(len(image), -1), closing.reshape(len(image), -1), scale=255
        )
        assert_within(apply(f"flatfield --auto {side}", image), expected.reshape(image.shape))


def test_flatfield_equals_opencv(tmp_path, grays):
    for image in grays[1:]:
        flat = noise(*image.shape[::-1], 1, seed=1)
        np.save(tmp_path / "flat.npy", flat)
        expected = cv2.divide(image, flat, scale=flat.mean())
        assert_within(apply("flatfield --flat", image, tmp_path / "flat.npy"), expected)


def test_flatfield_recovers_photos_from_a_vignette(tmp_path, photos):
    for photo in photos:
        y, x = np.mgrid[-1 : 1 : photo.shape[0] * 1j, -1 : 1 : photo.shape[1] * 1j]
        gain = 1 - 0.35 * (x * x + y * y)
        np.save(tmp_path / "flat.npy", np.rint(65535 * gain).astype(np.uint16))
        np.save(tmp_path / "white.npy", np.full(gain.shape, 255, np.uint8))
        shaded = np.rint(photo * gain[..., None]).astype(np.uint8)
        options = ["--flat", tmp_path / "flat.npy", "--reference", tmp_path / "white.npy"]
        error = cv2.absdiff(apply("flatfield", shaded, *options), photo)
        assert error[gain >= 0.5].max(initial=0) <= 1


def swap_chroma(image):
    return image[..., [0, 2, 1]].copy()


CONVERSIONS = [
    ("--to bgr", lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2BGR), 0),
    ("--to hsv", lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2HSV), 0),
    ("--from hsv", lambda image: cv2.cvtColor(image, cv2.COLOR_HSV2RGB), 1),
    ("--to ycbcr", lambda image: swap_chroma(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)), 0),
    ("--from ycbcr", lambda image: cv2.cvtColor(swap_chroma(image), cv2.COLOR_YCrCb2RGB), 0),
    ("--to lab", lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2Lab), 2),
    ("--from lab", lambda image: cv2.cvtColor(image, cv2.COLOR_Lab2RGB), 2),
]


@pytest.mark.parametrize(("options", "peer", "tolerance"), CONVERSIONS)
def test_color_matches_opencv_for_every_colour(every_colour, options, peer, tolerance):
    assert_within(apply(f"color {options}", every_colour), peer(every_colour), tolerance)


@pytest.mark.parametrize(("options", "peer", "tolerance"), CONVERSIONS)
def test_color_matches_opencv(photos, options, peer, tolerance):
    for photo in photos[:9]:
        assert_within(apply(f"color {options}", photo), peer(photo), tolerance)
