"""The fast JPEG path through whole commands. unit/jpeg_fast_test.c holds it against libjpeg."""

import io

import numpy as np
import pytest
from PIL import Image

from image_files import opened, saved
from support import assert_same, data_folder, noise, run

LIBJPEG_ONLY = {"IMGPRE_FAST_JPEG": "0"}


def large_photo(subsampling):
    """Several runs long, with a flat band in which pieces may never meet."""
    pixels = np.array(Image.fromarray(noise(500, 400)).resize((1203, 901)))
    pixels[300:500] = 255
    return saved(pixels, "JPEG", quality=92, subsampling=subsampling)


def piped(data, *words, env=None):
    result = run(*words, "-f", "npy", stdin=data, status=None, env=env)
    return result.returncode, result.stderr, result.stdout


@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_threads_that_share_a_photo_give_pillows_pixels(subsampling):
    data = large_photo(subsampling)
    photo = opened(data)
    for words, expected in [
        (["convert"], photo),
        (["crop", "--box", "333,451,700,401"], photo.crop((333, 451, 1033, 852))),
        (["resize", "--size", "200x150", "--filter", "bicubic"], photo.resize((200, 150))),
    ]:
        for jobs in (1, 3):
            output = run(*words, "-j", jobs, "-f", "npy", stdin=data).stdout
            assert_same(np.load(io.BytesIO(output)), np.asarray(expected))


@pytest.mark.parametrize("words", ["convert -j1", "resize --long 99 -j3"])
def test_libjpeg_takes_over_in_mid_image_from_any_threads(words):
    data = large_photo(2)
    at = len(data) * 3 // 4
    statuses = set()
    for damaged in [
        data[:at],
        data[:at] + b"\xff\xd9",
        data[:at] + b"\xff\x00" * 4 + data[at + 8 :],
        data[:at] + b"\xff\xff\x00" + data[at:],
        data[:-2] + b"stray\xff\xd9",
        data[:-2],
    ]:
        expected = piped(damaged, *words.split(), env=LIBJPEG_ONLY)
        assert piped(damaged, *words.split()) == expected
        statuses.add(expected[0])
    assert statuses == {0, 1}


def test_the_photos_make_the_same_tensor_without_it(tmp_path):
    job = ["tensorize", "--preset", "imagenet", "--dtype", "u8", data_folder("photos"), "-o"]
    run(*job, tmp_path / "fast.npy")
    run(*job, tmp_path / "plain.npy", env=LIBJPEG_ONLY)
    assert np.array_equal(np.load(tmp_path / "fast.npy"), np.load(tmp_path / "plain.npy"))


def test_the_switch_takes_only_0_or_1():
    data = saved(noise(9, 9), "JPEG")
    assert piped(data, "convert", env={"IMGPRE_FAST_JPEG": "1"}) == piped(data, "convert")
    status, message, _ = piped(data, "convert", env={"IMGPRE_FAST_JPEG": "off"})
    assert (status, "IMGPRE_FAST_JPEG must be 0 or 1" in message) == (2, True)
