"""Parts of the NumPy models of window steps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def windows(image, size, mode):
    """The size x size window of each sample, as two more axes. `mode` is numpy.pad's."""
    margins = [(size // 2, size // 2)] * 2 + [(0, 0)] * (image.ndim - 2)
    return sliding_window_view(np.pad(image, margins, mode), (size, size), axis=(0, 1))


def gauss_weights(size, sigma):
    weights = np.exp(-((np.arange(size) - size // 2) ** 2) / (2 * sigma**2))
    return weights / weights.sum()
