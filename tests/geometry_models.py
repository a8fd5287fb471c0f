"""What the models of resize and affine share."""

import numpy as np

from support import noise, white


def cubic(x, a):
    x = abs(x)
    near = (a + 2) * x**3 - (a + 3) * x**2 + 1
    return np.where(x < 1, near, np.where(x < 2, a * (x**3 - 5 * x**2 + 8 * x - 4), 0))


def solid_noise(width, height, channels, dtype):
    """At least half opaque: dividing by an alpha near 0 would magnify the rounding of floats."""
    image = noise(width, height, channels, dtype)
    if channels % 2 == 0:
        image[..., -1] = image[..., -1] / 2 + white(dtype) / 2
    return image
