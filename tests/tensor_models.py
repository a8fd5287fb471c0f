"""The tensor operators in plain NumPy and float64, on N x C x ... arrays."""

import numpy as np


def group_norm(x, groups, gamma=1.0, beta=0.0, eps=1e-5, unbiased=False):
    """The result, mean and rstd."""
    grouped = x.astype(np.float64).reshape(len(x), groups, -1)
    mean = grouped.mean(axis=2)
    rstd = 1 / np.sqrt(grouped.var(axis=2, ddof=int(unbiased)) + eps)
    out = ((grouped - mean[..., None]) * rstd[..., None]).reshape(x.shape)
    per_channel = (-1,) + (1,) * (x.ndim - 2)
    return out * np.reshape(gamma, per_channel) + np.reshape(beta, per_channel), mean, rstd


def positions(inputs, outputs, align_corners=False, scale=0):
    """Where each output along an axis samples the input."""
    if align_corners:
        return np.linspace(0, inputs - 1, outputs)
    return (np.arange(outputs) + 0.5) * (1 / scale if scale else inputs / outputs) - 0.5


def _cubic_matrix(inputs, centres):
    matrix = np.zeros((len(centres), inputs))
    for row, centre in zip(matrix, centres, strict=True):
        for tap in np.floor(centre).astype(int) + np.arange(-1, 3):
            d = abs(centre - tap)
            near, far = 1.25 * d**3 - 2.25 * d**2 + 1, -0.75 * (d - 1) * (d - 2) ** 2
            row[np.clip(tap, 0, inputs - 1)] += near if d <= 1 else far
    return matrix


def bicubic(x, size, align_corners=False, scales=(0, 0)):
    """Resizes the last two axes. `size` and `scales` are (height, width)."""
    down, across = (
        _cubic_matrix(inputs, positions(inputs, outputs, align_corners, scale))
        for inputs, outputs, scale in zip(x.shape[-2:], size, scales, strict=True)
    )
    return down @ x.astype(np.float64) @ across.T
