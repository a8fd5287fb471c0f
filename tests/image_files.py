"""Running imgpre on image files that are held in memory."""

import io
import resource

import numpy as np
import pytest
from PIL import Image

from support import IS_SANITIZED, assert_same, npy_bytes, run


def read(data, *options, chain="convert", env=None):
    result = run(*chain.split(), *options, "-f", "npy", stdin=data, env=env)
    return np.load(io.BytesIO(result.stdout))


def write(pixels, extension, *options):
    """In strips of three rows, so that a writer is called more than once."""
    strips = {"IMGPRE_STRIP_ROWS": "3"}
    return run("convert", *options, "-f", extension, stdin=npy_bytes(pixels), env=strips).stdout


def convert(data, extension, *options):
    return run("convert", *options, "-f", extension, stdin=data).stdout


def assert_reads_as(data, expected, *options, tolerance=0):
    """Both whole, and a part of it in short strips."""
    assert_same(read(data, *options), expected, tolerance)
    height, width = expected.shape[:2]
    x, y, w, h = width // 2, height // 2, (width + 2) // 3, (height + 2) // 3
    part = read(data, *options, chain=f"crop --box {x},{y},{w},{h}", env={"IMGPRE_STRIP_ROWS": "2"})
    assert_same(part, expected[y : y + h, x : x + w], tolerance)


def cap_memory():
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))


def refusal(data, *options, is_quiet=True):
    """The message for a file that must be refused, with little memory and no library's output."""
    arguments = ["convert", *options, "-j", 1, "-f", "npy"]
    message = run(*arguments, stdin=data, status=1, preexec_fn=cap_memory).stderr
    # dav1d and some builds of libjxl print a line of their own.
    lines = message.splitlines()[0 if is_quiet else -1 :]
    assert all(line.startswith("imgpre: ") for line in lines), message
    return message


def saved(image, file_format, **options):
    """A Pillow image, or an array, as Pillow writes it."""
    stream = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(stream, file_format, **options)
    return stream.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def need_format(extension):
    """Skips the test in a build without the format's optional library."""
    result = run("convert", "-f", extension, stdin=b"P5 1 1 255 x", status=None)
    if "this build has no" in result.stderr:
        pytest.skip(f"this build has no {extension} support")


def need_library(name):
    """Skips the test in a build without this optional library, as --version names it."""
    if f", {name} " not in run("--version").stdout.decode():
        pytest.skip(f"this build has no {name}")


def icc_profile(space=b"RGB "):
    """Enough of a profile to be carried along."""
    header = (640).to_bytes(4, "big") + b"none\2\0\0\0mntr" + space + b"XYZ " + bytes(12) + b"acsp"
    return header.ljust(132, b"\0") + np.random.default_rng(0).bytes(508)
