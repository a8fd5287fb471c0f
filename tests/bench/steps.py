"""Each step at 1920x1080, from memory to memory, through the library."""

import ctypes
import statistics

import cv2
import libimgpre
import numpy as np
import torch
from skimage import filters, restoration

from timing import race

WIDTH, HEIGHT = 1920, 1080


class Pixels(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("stride", ctypes.c_ssize_t),
        *((name, ctypes.c_int) for name in ["width", "height", "channels", "dtype"]),
    ]


def our_step(text, image):
    """Each call plans the image afresh, as a batch does."""
    chain, worker, result = ctypes.c_void_p(), ctypes.c_void_p(), libimgpre.Result()
    libimgpre.call("imgpre_chain_parse", text.encode(), ctypes.byref(chain))
    libimgpre.call("imgpre_worker_new", 1, ctypes.byref(worker))
    pixels = Pixels(image.ctypes.data, 0, *image.shape[1::-1], 1 if image.ndim == 2 else 3, 1)
    libimgpre.call("imgpre_open_pixels", worker, chain, pixels, result)
    out = np.empty(result.size, np.uint8)
    address, size = ctypes.c_void_p(out.ctypes.data), ctypes.c_size_t(result.size)

    def step():
        libimgpre.call("imgpre_open_pixels", worker, chain, pixels, result)
        libimgpre.call("imgpre_run", worker, address, size)
        return out

    return step


def reusing_output(function):
    """OpenCV is fastest when it is given its output, as imgpre is."""
    out = function(None)
    return lambda: function(out)


def gradient(gray, kernel_x, kernel_y):
    dx, dy, size = (np.empty(gray.shape, np.float32) for _ in range(3))

    def magnitude(out):
        if kernel_x is None:
            cv2.Sobel(gray, cv2.CV_32F, 1, 0, dx)
            cv2.Sobel(gray, cv2.CV_32F, 0, 1, dy)
        else:
            cv2.filter2D(gray, cv2.CV_32F, np.float32(kernel_x), dx)
            cv2.filter2D(gray, cv2.CV_32F, np.float32(kernel_y), dy)
        return cv2.convertScaleAbs(cv2.magnitude(dx, dy, size), out)

    return magnitude


def zero_crossings(gray):
    response = cv2.Laplacian(cv2.GaussianBlur(np.float32(gray), (0, 0), 2), cv2.CV_32F)
    low, high = (f(response, None) for f in (cv2.erode, cv2.dilate))
    return (low < 0) & (high > 0) & (high - low > 0.04 * cv2.norm(response, cv2.NORM_INF))


def tone_rows(rgb, gray):
    gamma = np.uint8(np.rint(255 * (np.arange(256) / 255) ** 0.5))
    clahe, square = cv2.createCLAHE(2, (8, 8)), np.ones((31, 31), np.uint8)

    dull = rgb // 2 + 40

    def threshold(flag):
        return lambda out: cv2.threshold(gray, 128, 255, flag, out)[1]

    def adaptive(kind):
        return lambda out: cv2.adaptiveThreshold(gray, 255, kind, cv2.THRESH_BINARY, 31, 10, out)

    def flatten(out):
        return cv2.divide(gray, cv2.morphologyEx(gray, cv2.MORPH_CLOSE, square), out, 255)

    return [
        ("convert --channels 4", rgb, lambda out: cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA, out)),
        ("gray", rgb, lambda out: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY, out)),
        ("threshold -t 128", gray, threshold(cv2.THRESH_BINARY)),
        ("threshold --otsu", gray, threshold(cv2.THRESH_OTSU)),
        ("threshold --triangle", gray, threshold(cv2.THRESH_TRIANGLE)),
        ("threshold --adaptive mean", gray, adaptive(cv2.ADAPTIVE_THRESH_MEAN_C)),
        ("threshold --adaptive gauss", gray, adaptive(cv2.ADAPTIVE_THRESH_GAUSSIAN_C)),
        ("lut --gamma 0.5", rgb, lambda out: cv2.LUT(rgb, gamma, out)),
        (
            "lut --colormap turbo",
            gray,
            lambda out: cv2.applyColorMap(gray, cv2.COLORMAP_TURBO, out),
        ),
        ("stretch", dull, lambda out: cv2.normalize(dull, out, 0, 255, cv2.NORM_MINMAX)),
        ("equalize", gray, lambda out: cv2.equalizeHist(gray, out)),
        ("equalize --clahe", gray, lambda out: clahe.apply(gray, out)),
        ("flatfield --auto 31", gray, flatten),
        ("color --to hsv", rgb, lambda out: cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV, out)),
        ("color --to ycbcr", rgb, lambda out: cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb, out)),
        ("color --to lab", rgb, lambda out: cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab, out)),
    ]


def geometry_rows(rgb):
    turn = cv2.getRotationMatrix2D(((WIDTH - 1) / 2, (HEIGHT - 1) / 2), 15, 1)
    flags = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}

    def resize(flag):
        return lambda out: cv2.resize(rgb, (1280, 720), out, interpolation=flag)

    def warp(flag):
        return lambda out: cv2.warpAffine(rgb, turn, (WIDTH, HEIGHT), out, flag)

    def pad(out):
        return cv2.copyMakeBorder(rgb, 60, 60, 40, 40, cv2.BORDER_CONSTANT, out)

    return [
        *(
            (f"resize --size 1280x720 --like opencv --filter {name}", rgb, resize(flag))
            for name, flag in {**flags, "box": cv2.INTER_AREA}.items()
        ),
        ("resize-bicubic --size 1280x720", rgb, resize(cv2.INTER_CUBIC)),
        ("crop --center 1000", rgb, lambda out: cv2.copyTo(rgb[40:1040, 460:1460], None, out)),
        ("pad --size 2000x1200", rgb, pad),
        ("flip --horizontal", rgb, lambda out: cv2.flip(rgb, 1, out)),
        *((f"affine --rotate 15 --filter {name}", rgb, warp(flag)) for name, flag in flags.items()),
    ]


def filter_rows(rgb, gray):
    prewitt = np.array([[-1, 0, 1]] * 3)

    def sized(function, argument):
        return lambda out: function(rgb, argument, dst=out)

    def gauss(sigma):
        return lambda out: cv2.GaussianBlur(rgb, (0, 0), sigma, out)

    return [
        *((f"mean -k {k}", rgb, sized(cv2.blur, (k, k))) for k in (3, 31)),
        *((f"median -k {k}", rgb, sized(cv2.medianBlur, k)) for k in (3, 5, 15)),
        *((f"gauss -s {sigma}", rgb, gauss(sigma)) for sigma in (1, 5)),
        ("sobel", gray, gradient(gray, None, None)),
        ("prewitt", gray, gradient(gray, prewitt, prewitt.T)),
        ("roberts", gray, gradient(gray, [[1, 0], [0, -1]], [[0, 1], [-1, 0]])),
        ("marr-hildreth", gray, lambda out: zero_crossings(gray)),
        ("canny", gray, lambda out: cv2.Canny(gray, 100, 200, out)),
    ]


def other_peers(rgb, gray):
    tensor = torch.from_numpy(rgb)[None].permute(0, 3, 1, 2)
    floats = np.float32(gray / 255)
    taps = cv2.getGaussianKernel(17, 2, cv2.CV_32F)
    psf = taps @ taps.T

    def antialiased(mode):
        return lambda: torch.nn.functional.interpolate(
            tensor, (360, 640), mode=mode, antialias=True
        )

    def between_percentiles():
        low, high = np.percentile(rgb, (2, 98))
        return cv2.convertScaleAbs(cv2.subtract(rgb, (low,) * 3), alpha=255 / (high - low))

    yield "stretch --percentile 2,98", rgb, "NumPy and OpenCV", between_percentiles
    for mode in ("bilinear", "bicubic"):
        yield f"resize --size 640x360 --filter {mode}", rgb, "torch, uint8", antialiased(mode)
    for text, function in [
        ("threshold --sauvola", lambda: gray > filters.threshold_sauvola(gray, 31)),
        ("deconvolve --psf gauss:2", lambda: restoration.wiener(floats, psf, 0.01)),
        (
            "deconvolve --psf gauss:2 --method lucy --iterations 5",
            lambda: restoration.richardson_lucy(floats, psf, 5),
        ),
    ]:
        yield text, gray, "scikit-image", function


def steps(table, inputs):
    table.section("Steps at 1920x1080")
    rgb = np.array(inputs.mosaic(WIDTH, HEIGHT))
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    opencv = [*tone_rows(rgb, gray), *geometry_rows(rgb), *filter_rows(rgb, gray)]
    rows = [(text, image, "OpenCV", reusing_output(f)) for text, image, f in opencv]

    ratios = []
    for text, image, peer, theirs in [*rows, *other_peers(rgb, gray)]:
        if table.wants(text):
            is_slow = peer == "scikit-image" or text == "median -k 15"
            times = race(our_step(text, image), theirs, rounds=3 if is_slow else 25, before=None)
            job = f"`{text}`" + (", gray" if image is gray else "")
            target = 1.6 if peer.startswith("torch") else 1.2 if "resize-bicubic" in text else 1
            ratio = table.speed(job, peer, *times, target)
            ratios += [] if peer == "scikit-image" else [ratio]
    if len(ratios) > 1:
        mean = statistics.geometric_mean(ratios)
        table.fact("geometric mean, without scikit-image", f"{mean:.2f}x", "1.5x", mean >= 1.5)
