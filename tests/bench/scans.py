"""Scanned pages: deskew and trim from memory to memory, and a long document from file to file."""

import functools

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageSequence, TiffImagePlugin

from paged_files import paged
from scanned_pages import Page, scan
from steps import our_step
from support import IMGPRE, peak_megabytes
from timing import OUT, WORK, empty_output, imgpre, race

A4_AT_300_DPI, A4_AT_100_DPI = (2480, 3508), (827, 1169)
REWRITE = "flip --vertical + convert --depth 1 --multipage"


@functools.cache
def page_of(size, degrees):
    return scan(Page().lay_out("text").image.resize(size, Image.BICUBIC), degrees)


def opencv_deskew(page):
    """The usual recipe, which takes the smallest rectangle round the ink. A border misleads it."""
    ink = cv2.threshold(page, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    degrees = (cv2.minAreaRect(cv2.findNonZero(ink))[2] + 45) % 90 - 45
    height, width = page.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(page, turn, (width, height), borderValue=255)


def pillow_trim(image):
    border = Image.new(image.mode, image.size, image.getpixel((0, 0)))
    return image.crop(ImageChops.difference(image, border).getbbox())


def opencv_trim(pixels):
    color = np.atleast_1d(pixels[0, 0]).astype(float)
    is_border = cv2.inRange(pixels, color - 10, color + 10)
    x, y, width, height = cv2.boundingRect(cv2.bitwise_not(is_border, is_border))
    return pixels[y : y + height, x : x + width].copy()


def page_steps(table):
    for text, kind, peer, theirs in [
        ("deskew", "gray", "OpenCV", opencv_deskew),
        ("trim", "gray", "OpenCV", opencv_trim),
        ("trim", "RGB", "OpenCV", opencv_trim),
        ("trim", "RGB", "Pillow", pillow_trim),
    ]:
        job = f"`{text}`, {kind} A4 at 300 dpi"
        if table.wants(job):
            page = page_of(A4_AT_300_DPI, 4)
            page = page if kind == "gray" else np.dstack([page] * 3)
            script = functools.partial(theirs, Image.fromarray(page) if peer == "Pillow" else page)
            table.speed(job, peer, *race(our_step(text, page), script, before=None), 1)


def document(count):
    path = WORK / f"{count}-pages.tif"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        path.write_bytes(paged([page_of(A4_AT_100_DPI, 2) > 127] * count, compression="group4"))
    return path


def pillow_rewrite(path):
    with Image.open(path) as pages, TiffImagePlugin.AppendingTiffWriter(OUT / "x.tif", True) as out:
        for page in ImageSequence.Iterator(pages):
            page.transpose(Image.FLIP_TOP_BOTTOM).save(out, "TIFF", compression="group4")
            out.newFrame()


def long_document(table):
    job = "a Group 4 TIFF of 1,000 pages, flipped"
    if not table.wants(job):
        return
    short, long = (imgpre(REWRITE, document(count), "-o", OUT / "x.tif") for count in (100, 1000))
    times = race(long, lambda: pillow_rewrite(document(1000)), short, rounds=2)
    table.speed(job, "Pillow", *times[:2], 1)
    table.cost(job, "100 of its pages", times[0], times[2], 11)

    empty_output()
    words = [IMGPRE, *REWRITE.split(), "-qj1", "-o", OUT / "x.tif"]
    few, many = (peak_megabytes(*words, document(count)) for count in (3, 1000))
    result = f"{many:.0f} MB, and {few:.0f} MB for 3 pages"
    table.fact(f"{job}: memory", result, "at most 3 MB more", many - few <= 3)


def scans(table, _inputs):
    table.section("Scans")
    page_steps(table)
    long_document(table)
