"""imgpre.Chain against Pillow, NumPy and the command."""

import gc
import io
import multiprocessing
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import imgpre
from support import ROOT, apply, assert_same, noise, run

PHOTO = ROOT / "samples/images/photos/day/1.jpg"
RANDOM = "random-crop --size 24 + flip --horizontal --chance 0.5 + tensorize"
FLIP = imgpre.Chain("flip --vertical")


def by_the_command(chain, path, *options):
    result = run(*chain.split(), path, *options, "-f", "npy", "-o", "-")
    return np.load(io.BytesIO(result.stdout))


def test_every_kind_of_source_gives_the_command_s_row():
    chain = imgpre.Chain("tensorize --preset clip")
    expected = by_the_command("tensorize --preset clip", PHOTO)[0]
    data, image = PHOTO.read_bytes(), Image.open(PHOTO)
    sources = [PHOTO, str(PHOTO), data, bytearray(data), memoryview(data), io.BytesIO(data)]
    for source in [*sources, image, np.asarray(image)]:
        x = chain(source)
        assert_same(x, expected)
        assert x.flags.c_contiguous and x.flags.writeable and x.ctypes.data % 64 == 0


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_arrays_may_have_any_strides(dtype):
    whole = noise(23, 17, dtype=dtype)
    unaligned = np.frombuffer(b"x" + whole.tobytes(), dtype, offset=1).reshape(whole.shape)
    views = [whole, whole[3:9, 2:7], whole[::-1], whole[::2, ::3], whole[..., ::-1], whole[..., 0]]
    views += [whole[:1, :1], whole.swapaxes(0, 1), np.asfortranarray(whole), unaligned]
    views += [np.broadcast_to(whole[:1], whole.shape)]
    for view in views:
        assert_same(FLIP(view), view[::-1])


def test_other_dtypes_are_read_as_a_npy_file_is():
    floats = np.random.default_rng(0).random((6, 7, 3))
    assert_same(FLIP(floats), floats[::-1].astype(np.float32))
    assert_same(FLIP(floats > 0.5), (floats[::-1] > 0.5) * np.uint8(255))
    assert_same(FLIP((floats * 999).astype(">u2")), (floats[::-1] * 999).astype(np.uint16))
    labels = np.arange(-1, 41).reshape(6, 7)
    assert_same(imgpre.Chain("tensorize --mask")(labels), labels[None])


def test_a_pillow_image_gives_what_its_file_does(tmp_path):
    rgba = Image.fromarray(noise(19, 13, 4))
    rgb = rgba.convert("RGB")
    pngs = [rgba.convert(mode) for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]]
    pngs += [rgb.quantize(9), Image.fromarray(noise(19, 13, 3, np.uint16)[..., 0])]
    for index, image in enumerate(pngs):
        image.save(tmp_path / f"{index}.png")
    for mode in ["L", "P", "RGB"]:
        image = rgb.convert(mode)
        image.save(tmp_path / f"clear-{mode}.png", transparency=image.getpixel((3, 3)))
    rgb.convert("CMYK").save(tmp_path / "cmyk.jpg")

    for path in sorted(tmp_path.iterdir()):
        assert_same(FLIP(Image.open(path)), FLIP(path))
    for mode in ["YCbCr", "HSV", "RGBX"]:
        assert_same(FLIP(rgb.convert(mode)), np.flipud(rgb.convert(mode).convert("RGB")))
    assert_same(FLIP(rgb.convert("F")), np.flipud(rgb.convert("F")))
    assert_same(imgpre.Chain("flip --vertical --mask")(pngs[6]), np.flipud(pngs[6]))


@pytest.mark.parametrize(
    ("chain", "shape", "dtype"),
    [
        ("gray", (8, 12), np.uint8),
        ("convert --depth 16", (8, 12, 3), np.uint16),
        ("tensorize --channels 1", (1, 8, 12), np.float32),
        ("tensorize --channels 1 --layout nhwc --dtype f16", (8, 12, 1), np.float16),
        ("tensorize --dtype bf16", (3, 8, 12), np.uint16),
        ("tensorize --patch 4", (6, 48), np.float32),
        ("crop --center 4 + tensorize --patch 4", (1, 48), np.float32),
        ("tensorize --patch 4 --slots 9", (9, 48), np.float32),
    ],
)
def test_there_is_no_batch_axis(chain, shape, dtype):
    x = imgpre.Chain(chain)(noise(12, 8))
    assert (x.shape, x.dtype) == (shape, dtype)


def test_a_sample_has_the_other_arrays_and_the_transform():
    chain = imgpre.Chain("resize --size 6x4 + tensorize --pad-to 7x4 --arrays pixel_mask")
    sample = chain.sample(noise(12, 8))
    assert_same(sample.image, chain(noise(12, 8)))
    assert sample.arrays["pixel_mask"].tolist() == [[1] * 6 + [0]] * 4
    assert (sample.transform @ [12, 8, 1]).tolist() == [6, 4, 1]


def test_a_seed_draws_as_the_command_does():
    chain = imgpre.Chain(RANDOM)
    expected = by_the_command(RANDOM, PHOTO, "--seed", 5, "--epoch", 2)[0]
    assert_same(chain(PHOTO, seed=5, epoch=2), expected)
    assert_same(chain(PHOTO.read_bytes(), seed=5, epoch=2, key=PHOTO.name), expected)
    assert_same(chain(PHOTO, epoch=0), by_the_command(RANDOM, PHOTO)[0])
    draws = [{"seed": 1}, {"seed": 2}, {"epoch": 1}, {"key": 0}, {"key": np.int64(1)}]
    assert len({chain.sample(PHOTO, **draw).drawn for draw in draws}) == len(draws)


def test_without_a_seed_each_call_draws_afresh_and_says_what():
    chain = imgpre.Chain(RANDOM)
    random.seed(1)
    samples = [chain.sample(PHOTO) for _ in range(8)]
    assert len({sample.drawn for sample in samples}) == len(samples)
    for sample in samples:
        assert_same(imgpre.Chain(sample.drawn)(PHOTO), sample.image)
    random.seed(1)
    assert_same(chain(PHOTO), samples[0].image)

    state = random.getstate()
    FLIP(PHOTO)
    assert random.getstate() == state


def test_failures_name_their_cause_and_leave_the_chain_usable(tmp_path):
    (tmp_path / "cut.jpg").write_bytes(PHOTO.read_bytes()[:900])
    for source, kind, message in [
        (tmp_path / "gone.jpg", FileNotFoundError, "gone.jpg: .*No such file"),
        (tmp_path / "cut.jpg", imgpre.DataError, "cut.jpg: "),
        (b"", imgpre.DataError, "empty"),
        ("a\0b", imgpre.ArgumentError, "NUL"),
        (np.zeros((3, 20, 20), np.uint8), imgpre.DataError, "move the channels last"),
        (np.zeros((2, 9, 9, 3), np.uint8), imgpre.DataError, "not an image"),
        (np.zeros((0, 9), np.uint8), imgpre.DataError, ""),
        (None, TypeError, "not NoneType"),
    ]:
        with pytest.raises(kind, match=message):
            FLIP(source)
    assert_same(FLIP(PHOTO), np.flipud(Image.open(PHOTO)))
    with pytest.raises(imgpre.ArgumentError, match="did you mean 'resize'"):
        imgpre.Chain("rezise")
    with pytest.raises(ValueError, match="threads"):
        imgpre.Chain("gray", threads=2**32 + 1)


def test_what_the_command_warns_of_is_a_warning_at_the_caller(tmp_path):
    frames = [Image.fromarray(noise(9, 9, seed=seed)) for seed in range(2)]
    frames[0].save(tmp_path / "two.png", save_all=True, append_images=frames[1:])
    with pytest.warns(imgpre.ImgpreWarning, match="two.png: it has several frames") as caught:
        FLIP(tmp_path / "two.png")
    assert caught[0].filename == __file__


def test_a_warning_about_every_image_does_not_flood(tmp_path):
    chain = imgpre.Chain("tensorize --mean 120 --std 60")
    with pytest.warns(imgpre.ImgpreWarning, match="add --divide 1") as caught:
        for index in range(20):
            (tmp_path / f"{index}.jpg").symlink_to(PHOTO)
            chain(tmp_path / f"{index}.jpg")
    assert len({str(warning.message) for warning in caught}) == 11


def test_four_channels_have_alpha_and_more_are_bands():
    shrink = imgpre.Chain("resize --size 5x4 --filter bilinear")
    rgba = noise(12, 9, 4)
    expected = np.asarray(Image.fromarray(rgba).resize((5, 4), Image.BILINEAR))
    assert_same(shrink(rgba), expected)
    assert_same(shrink(rgba / 255), shrink((rgba / 255).astype(np.float32)))
    assert_same(FLIP(noise(12, 9, 7)), noise(12, 9, 7)[::-1])


def test_memory_is_reused_only_once_every_view_of_it_is_gone():
    chain = imgpre.Chain("tensorize --divide 1 --layout nhwc")
    images = [noise(400, 300, seed=seed) for seed in range(3)]
    first = chain(images[0])
    address, corner = first.ctypes.data, first[:2, :2]
    del first
    second = chain(images[1])
    assert np.array_equal(corner, images[0][:2, :2])
    del corner
    assert chain(images[2]).ctypes.data == address
    del chain
    gc.collect()
    assert np.array_equal(second, images[1])


def test_threads_share_a_chain():
    chain = imgpre.Chain("gauss -s 1 + tensorize --divide 1 --layout nhwc", threads=2)
    images = [noise(300 + index, 300, seed=index) for index in range(4)]
    expected = [apply("gauss -s 1", image) for image in images]
    with ThreadPoolExecutor(4) as pool:
        for index, x in enumerate(pool.map(chain, images * 5)):
            assert np.array_equal(x, expected[index % 4])


def test_a_chain_pickles_into_spawned_workers():
    chain = pickle.loads(pickle.dumps(FLIP))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert_same(pool.apply(chain, [PHOTO]), np.flipud(Image.open(PHOTO)))


def test_forked_children_run_threads_and_draw_apart(tmp_path):
    chain = imgpre.Chain(f"gauss -s 1 + {RANDOM}", threads=2)
    image = noise(700, 700)
    chain(image)
    for index in range(2):
        if (child := os.fork()) == 0:
            try:
                (tmp_path / str(index)).write_text(chain.sample(image).drawn)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
    assert (tmp_path / "0").read_text() != (tmp_path / "1").read_text()
