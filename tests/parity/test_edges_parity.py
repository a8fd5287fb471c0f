"""The edge steps against OpenCV, and deconvolve against scikit-image."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import restoration
from skimage.metrics import peak_signal_noise_ratio

from support import apply, assert_same, data_folder, noise

SIZES = [(1, 1), (1, 7), (7, 1), (2, 2), (3, 5), (31, 4), (33, 9), (64, 3), (65, 17), (131, 67)]
PREWITT = np.outer([1, 1, 1], [-1, 0, 1])
MASKS = {
    "prewitt": (PREWITT, PREWITT.T),
    "roberts": ([[-1, 0], [0, 1]], [[0, -1], [1, 0]]),
}
PSFS = {
    "gauss:2": cv2.getGaussianKernel(13, 2) @ cv2.getGaussianKernel(13, 2).T,
    "motion:9,0": np.ones((1, 9)) / 9,
    f"motion:{7 * 2**0.5},45": np.eye(7)[::-1] / 7,
}


def kodak():
    paths = sorted(data_folder("kodak").glob("*.png"))
    assert paths
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]


@pytest.fixture(scope="module", params=["odd sizes", "kodak"])
def images(request):
    if request.param == "kodak":
        return kodak()
    return [noise(*size, 1) >> shift for size in SIZES for shift in (0, 2)]


def derivatives(step, image):
    if step == "sobel":
        return [cv2.Sobel(image, cv2.CV_32F, *order) for order in [(1, 0), (0, 1)]]
    return [cv2.filter2D(image, cv2.CV_32F, np.float32(mask)) for mask in MASKS[step]]


@pytest.mark.parametrize("step", ["sobel", *MASKS])
def test_gradients(step, images):
    for image in images:
        dx, dy = derivatives(step, image)
        for options, expected in [
            ("", cv2.magnitude(dx, dy)),
            ("--norm l1", abs(dx) + abs(dy)),
            ("--axis x", dx),
            ("--axis y", dy),
        ]:
            assert_same(apply(f"{step} {options}", image), cv2.convertScaleAbs(expected))
        assert_same(apply(f"{step} --axis x --signed", image), dx)
        assert_same(apply(f"{step} --axis y --signed", image), dy)


@pytest.mark.parametrize("norm", ["l1", "l2"])
@pytest.mark.parametrize(("low", "high"), [(100, 200), (0, 300), (90.9, 20.7)])
def test_canny(images, norm, low, high):
    for image in images:
        actual = apply(f"canny --low {low} --high {high} --norm {norm}", image)
        assert_same(actual, cv2.Canny(image, low, high, L2gradient=norm == "l2"))


@pytest.mark.parametrize("method", ["wiener", "lucy"])
@pytest.mark.parametrize("name", PSFS)
def test_deconvolve(method, name):
    psf = PSFS[name]
    for photo in kodak()[::6]:
        # Cut out after blurring, so that light from outside the frame is in it, as in a camera.
        frame = np.s_[16:496, 16:496]
        blurred = ndimage.convolve(photo / 255, psf)[frame]
        blurred = np.uint8(np.rint(blurred * 255))
        actual = apply(f"deconvolve --psf {name} --method {method}", blurred)

        if method == "wiener":
            expected = restoration.wiener(blurred / 255, psf, 0.01)
        else:
            expected = restoration.richardson_lucy(blurred / 255, psf, 30)
        expected = np.uint8(np.rint(expected.clip(0, 1) * 255))
        middle = np.s_[200:-200, 200:-200]
        assert_same(actual[middle], expected[middle], 1)

        is_border = np.pad(np.zeros((456, 456), bool), 12, constant_values=True)
        for part in [is_border, ~is_border]:
            truth = photo[frame][part]
            before, after = (peak_signal_noise_ratio(truth, x[part]) for x in (blurred, actual))
            assert after > before
