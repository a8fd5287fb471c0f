"""imgpre's operators in TensorFlow. IMGPRE_TENSORFLOW_OPS names the built imgpre_ops.so."""

import os
from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf

_BESIDE_THIS_FILE = str(Path(__file__).with_name("imgpre_ops.so"))
_ops = tf.load_op_library(os.environ.get("IMGPRE_TENSORFLOW_OPS", _BESIDE_THIS_FILE))


def group_norm(
    x: tf.Tensor,
    groups: int,
    gamma: tf.Tensor | None = None,
    beta: tf.Tensor | None = None,
    eps: float = 1e-5,
    unbiased: bool = False,
    data_format: str = "NHWC",
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The result, mean and rstd. NHWC needs rank 4; NCHW takes rank 2 to 8."""
    gammas = [] if gamma is None else [gamma]
    betas = [] if beta is None else [beta]
    out, mean, rstd = _ops.imgpre_group_norm(x, gammas, betas, groups, eps, unbiased, data_format)
    return out, mean, rstd


def bicubic(
    x: tf.Tensor,
    size: Sequence[int] | tf.Tensor,
    align_corners: bool = False,
    scales: Sequence[float] = (0.0, 0.0),
    data_format: str = "NHWC",
) -> tf.Tensor:
    """PyTorch's bicubic interpolation. `size` and `scales` are (height, width)."""
    return _ops.imgpre_bicubic(x, size, scales, align_corners, data_format)
