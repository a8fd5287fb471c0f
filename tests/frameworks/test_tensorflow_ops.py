"""The custom ops in samples/tensorflow, against the NumPy models."""

import importlib

import numpy as np
import pytest
import tensorflow as tf

import tensor_models
from support import BUILD, ROOT

# One unit in the last place, relative to the value.
ULPS = {tf.float32: 0, tf.float16: 2**-10, tf.bfloat16: 2**-7}


@pytest.fixture(scope="module")
def imgpre():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMGPRE_TENSORFLOW_OPS", str(BUILD / "tensorflow" / "imgpre_ops.so"))
        patch.syspath_prepend(ROOT / "samples" / "tensorflow")
        return importlib.import_module("imgpre_tensorflow")


@pytest.fixture(params=["eager", "function"])
def wrap(request):
    return tf.function if request.param == "function" else lambda function: function


def normal(*shape, dtype=tf.float32, seed=0):
    return tf.cast(np.random.default_rng(seed).standard_normal(shape), dtype)


def to_float64(tensor):
    return tensor.numpy().astype(np.float64)


def stored(x, data_format):
    return tf.transpose(x, (0, 2, 3, 1)) if data_format == "NHWC" else x


def assert_close(actual, expected, dtype):
    assert (actual.dtype, actual.shape) == (dtype, expected.shape)
    np.testing.assert_allclose(to_float64(actual), expected, rtol=ULPS[dtype], atol=1e-4)


@pytest.mark.parametrize("dtype", ULPS)
@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
def test_group_norm(imgpre, wrap, dtype, data_format):
    x, gamma, beta = normal(2, 6, 9, 7, dtype=dtype), *normal(2, 6, dtype=dtype, seed=1)
    out, mean, rstd = tensor_models.group_norm(
        to_float64(x), 3, to_float64(gamma), to_float64(beta), 1e-3, True
    )
    results = wrap(imgpre.group_norm)(
        stored(x, data_format), 3, gamma, beta, 1e-3, True, data_format
    )
    for actual, expected in zip(results, (stored(out, data_format), mean, rstd), strict=True):
        assert_close(actual, expected, dtype)


def test_group_norm_with_beta_alone_at_rank_3(imgpre, wrap):
    x, beta = normal(2, 4, 5), normal(4)
    out, _, _ = wrap(imgpre.group_norm)(x, 2, beta=beta, data_format="NCHW")
    assert_close(out, tensor_models.group_norm(x.numpy(), 2, beta=beta.numpy())[0], tf.float32)


@pytest.mark.parametrize("dtype", ULPS)
@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize("options", [{}, {"align_corners": True}, {"scales": (0.7, 2.3)}])
def test_bicubic(imgpre, wrap, dtype, data_format, options):
    x = normal(2, 3, 10, 7, dtype=dtype)
    out = wrap(imgpre.bicubic)(stored(x, data_format), (7, 16), data_format=data_format, **options)
    expected = tensor_models.bicubic(to_float64(x), (7, 16), **options)
    assert_close(out, stored(expected, data_format), dtype)


def test_shape_functions_keep_what_is_known(imgpre):
    @tf.function
    def both(x, size):
        fixed = imgpre.bicubic(x, (5, 6))
        return *imgpre.group_norm(fixed, 2), imgpre.bicubic(x, size, data_format="NCHW")

    traced = both.get_concrete_function(
        tf.TensorSpec((None, 9, None, 4)), tf.TensorSpec((2,), tf.int32)
    )
    assert [shape.as_list() for shape in traced.output_shapes] == [
        [None, 5, 6, 4],
        [None, 2],
        [None, 2],
        [None, 9, None, None],
    ]


def test_empty_batch(imgpre, wrap):
    x = tf.zeros((0, 4, 4, 6))
    assert wrap(imgpre.bicubic)(x, (8, 9)).shape == (0, 8, 9, 6)
    assert wrap(imgpre.group_norm)(x, 3)[1].shape == (0, 3)


def test_refusals_carry_the_library_message(imgpre, wrap):
    x = normal(1, 4, 4, 6)
    with pytest.raises(tf.errors.InvalidArgumentError, match="groups is 4, but must be above 0"):
        wrap(imgpre.group_norm)(x, 4)
    with pytest.raises(tf.errors.InvalidArgumentError, match="height is 9, but scale_height 2"):
        wrap(imgpre.bicubic)(x, (9, 8), scales=(2.0, 2.0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="must each be"):
        wrap(imgpre.bicubic)(x, (8, 8), scales=(2.0,))
