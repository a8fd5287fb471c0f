"""What the NumPy models of the tone steps share."""

import numpy as np

from support import assert_same, white


def store(values, dtype):
    """Integers are rounded half to even and clamped."""
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    return np.rint(np.clip(values, 0, white(dtype))).astype(dtype)


def squeeze(image):
    return image[..., 0] if image.shape[2] == 1 else image


def channels_of(image):
    """The colour and the alpha (or None), each HxWxC."""
    image = np.atleast_3d(image)
    if image.shape[2] % 2:
        return image, None
    return image[..., :-1], image[..., -1:]


def with_alpha_of(image, colour):
    alpha = channels_of(image)[1]
    return squeeze(colour if alpha is None else np.dstack([colour, alpha]))


def gray(colour):
    """HxWx1, from HxWx1 or HxWx3."""
    if colour.shape[2] == 1:
        return colour
    if colour.dtype == np.uint8:
        return ((colour @ [[19595], [38470], [7471]] + 32768) >> 16).astype(np.uint8)
    red, green, blue = np.dsplit(colour.astype(np.float64), 3)
    return store(0.299 * red + 0.587 * green + 0.114 * blue, colour.dtype)


def assert_near(actual, expected):
    """Exact for integers, and within a few units of the last place for floats."""
    assert_same(actual, expected, 1e-6 if expected.dtype == np.float32 else 0)
