import io

import numpy as np
import pytest

from handmade import npy
from image_files import assert_reads_as, read, refusal, write
from support import DTYPES, assert_same, noise, npy_bytes


@pytest.mark.parametrize("dtype", ["u1", ">u2", "<f2", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", "CF")
def test_types_and_orders(dtype, order):
    pixels = np.array(noise(75, 31, 3, np.dtype(dtype).type), dtype, order=order)
    expected = pixels.astype(np.float32 if "f" in dtype else pixels.dtype.type)
    assert_reads_as(npy_bytes(pixels), expected)


def test_booleans_are_black_and_white():
    flags = noise(13, 7, 1) > 99
    assert_reads_as(npy_bytes(flags), flags * np.uint8(255))
    assert_same(read(npy_bytes(flags), "--mask"), flags.astype(np.uint8))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_header_versions_and_spellings(version):
    header = """{"shape":(1L ,2L,1L),"fortran_order" : False,\t'descr':"u1"}\n"""
    assert read(npy(header, b"ab", version)).tolist() == [[97, 98]]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 2])
def test_writing(dtype, channels):
    pixels = noise(75, 7, channels, dtype)
    data = write(np.atleast_3d(pixels), "npy")
    assert_same(np.load(io.BytesIO(data)), pixels)
    assert (len(data) - pixels.nbytes) % 64 == 0


@pytest.mark.parametrize(
    "shape, dtype, cause",
    [
        ((2, 3, 8, 8), "f4", "untensorize"),
        ((3, 8, 8), "f4", "channels last"),
        ((8,), "u1", "not an image"),
        ((0, 8), "u1", "no pixels"),
        ((8, 8), "c8", "dtype complex64"),
        ((8, 8), "O", "dtype object"),
        ((8, 8), "u1,u1", "structured"),
    ],
)
def test_other_arrays_are_refused(shape, dtype, cause):
    assert cause in refusal(npy_bytes(np.zeros(shape, dtype)))


def with_shape(shape):
    return npy(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", bytes(15))


REFUSALS = [
    (with_shape((2, 2)), "15 of the tensor's 16 bytes"),
    (with_shape((20000, 20000)), "cut short"),
    (with_shape((2, 2))[:30], "cut short"),
    (with_shape((0, 2**62, 2**62)), "no tensor is that large"),
    (with_shape((2**64 + 1, 1)), "does not hold sizes"),
    (with_shape((-1, 1)), "does not hold sizes"),
    (with_shape((1,) * 9), "8 axes"),
    (with_shape([1, 1]), "not a tuple"),
    (npy("{'descr': '<f4', 'shape': (1, 1)}", bytes(4)), "lacks"),
    (with_shape("(1, 1), 'descr': '<u4', 'descr': '<f8'"), "a key twice"),
    (npy("{'descr': '<f4"), "not a string"),
    (npy("{}" + " " * 9999), "10000 bytes"),
    (npy("{}", version=4), "version 4"),
]


@pytest.mark.parametrize("data, cause", REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_damaged_files_are_refused(data, cause):
    assert cause in refusal(data)
