"""morph, convolve, sharpen and adjust at 1920x1080, measured as the other steps are."""

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from torchvision.transforms.v2.functional import adjust_hue

from steps import HEIGHT, WIDTH, our_step, reusing_output
from timing import WORK, race

SHAPES = {"square": cv2.MORPH_RECT, "disc": cv2.MORPH_ELLIPSE, "cross": cv2.MORPH_CROSS}


def morph_rows(rgb, gray):
    def row(op, side, shape, image):
        element = cv2.getStructuringElement(SHAPES[shape], (side, side))
        code = getattr(cv2, f"MORPH_{op.upper()}")
        theirs = reusing_output(lambda out: cv2.morphologyEx(image, code, element, out))
        return f"morph --op {op} -k {side} --shape {shape}", image, "OpenCV", theirs

    for shape in SHAPES:
        yield from (row("erode", side, shape, gray) for side in (3, 15))
    yield row("erode", 101, "square", gray)
    yield from (row(op, 5, "square", rgb) for op in ("dilate", "open", "gradient", "tophat"))


def convolve_rows(rgb, gray):
    def row(name, kernel, image):
        np.savetxt(WORK / name, kernel / kernel.sum())
        weights = np.float32(kernel / kernel.sum())
        theirs = reusing_output(lambda out: cv2.filter2D(image, -1, weights, out))
        return f"convolve --kernel {WORK / name}", image, "OpenCV", theirs

    WORK.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0).random
    for side, image in [(3, rgb), (7, rgb), (15, gray), (31, gray)]:
        yield row(f"dense-{side}.txt", random((side, side)), image)
    yield row("separable-31.txt", np.outer(random(31), random(31)), gray)


def pillow_rows(rgb):
    image = Image.fromarray(rgb)
    for text, function in {
        "sharpen": lambda: image.filter(ImageFilter.UnsharpMask()),
        "sharpen --radius 20": lambda: image.filter(ImageFilter.UnsharpMask(20)),
        "adjust --contrast 1.3": lambda: ImageEnhance.Contrast(image).enhance(1.3),
        "adjust --saturation 1.3": lambda: ImageEnhance.Color(image).enhance(1.3),
        "adjust --hue 0.1": lambda: adjust_hue(image, 0.1),
        "adjust --sharpness 1.3": lambda: ImageEnhance.Sharpness(image).enhance(1.3),
        "adjust --autocontrast": lambda: ImageOps.autocontrast(image),
        "equalize --like pillow": lambda: ImageOps.equalize(image),
        "affine --rotate 9 --like pillow --filter nearest": lambda: image.rotate(9),
        "affine --rotate 9 --like pillow": lambda: image.rotate(9, Image.BILINEAR),
    }.items():
        yield text, rgb, "Pillow", function


def filters(table, inputs):
    table.section("Filters and adjustments at 1920x1080")
    rgb = np.array(inputs.mosaic(WIDTH, HEIGHT))
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    rows = [*morph_rows(rgb, gray), *convolve_rows(rgb, gray), *pillow_rows(rgb)]
    for text, image, peer, theirs in rows:
        job = f"`{text.replace(f'{WORK}/', '')}`" + (", gray" if image is gray else "")
        if table.wants(job):
            table.speed(job, peer, *race(our_step(text, image), theirs, before=None), 1)

    job = "`morph --op erode -k 201`, gray"
    if table.wants(job):
        large, small = (our_step(f"morph --op erode -k {side}", gray) for side in (201, 21))
        table.cost(job, "the same with `-k 21`", *race(large, small, rounds=25, before=None), 1.5)
