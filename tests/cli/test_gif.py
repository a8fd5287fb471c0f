"""Reading GIF."""

import numpy as np
import pytest
from PIL import Image

from gif_files import CLEAR, COLORS, KEEP, RESTORE, frame, gif
from image_files import assert_reads_as, convert, need_library, opened, read, refusal, saved
from support import assert_same, noise, run


@pytest.fixture(autouse=True, scope="module")
def needs_giflib():
    need_library("giflib")


def indices(width=13, height=11, seed=0):
    return noise(width, height, 1, seed=seed) // 32


@pytest.mark.parametrize(
    "options", [{"interlace": False}, {"interlace": True}, {"transparency": 3}], ids=str
)
@pytest.mark.parametrize("mode", ["P", "L", "1"])
def test_pillows_files(mode, options):
    data = saved(Image.fromarray(noise(97, 61)).convert(mode), "GIF", **options)
    image = opened(data)
    assert_reads_as(
        data, np.array(image.convert("RGBA" if "transparency" in image.info else "RGB"))
    )


@pytest.mark.parametrize("height", [1, 2, 4, 5, 9])
def test_interlacing_of_few_rows(height):
    pixels = indices(height=height)
    assert_same(read(gif(13, height, frame(pixels, interlaced=True))), COLORS[pixels])


def test_a_frame_need_not_fit_the_screen():
    expected = np.zeros((20, 30, 4), np.uint8)
    expected[3:14, 5:18] = np.dstack([COLORS[indices()], np.full((11, 13), 255)])
    assert_same(read(gif(30, 20, frame(indices(), (5, 3)))), expected)
    for screen in [(0, 0), (4, 4)]:
        assert_same(read(gif(*screen, frame(indices()))), COLORS[indices()])


def test_blemishes_that_harm_no_pixel():
    comment = b"!\xfe\2hi\0"
    for data in [gif(13, 11, frame(indices()))[:-1], gif(13, 11, comment, b"\0", frame(indices()))]:
        assert_same(read(data), COLORS[indices()])
        run("check", stdin=data)
    assert_same(read(gif(13, 11, frame(indices()), colors=None)), np.dstack([indices()] * 3))


def test_a_mask_keeps_its_indices_and_palette():
    data = gif(13, 11, frame(indices(), clear=2))
    assert_reads_as(data, indices(), "--mask")
    written = opened(convert(data, "png", "--mask"))
    assert_same(np.array(written), indices())
    assert written.getpalette()[:384] == COLORS.ravel().tolist()


def shown(size, frames):
    """What a viewer shows after each frame."""
    canvas = np.zeros((*size[::-1], 4), np.uint8)
    for pixels, (x, y), disposal, clear, colors in frames:
        before = canvas.copy()
        part = canvas[y : y + pixels.shape[0], x : x + pixels.shape[1]]
        pixels = pixels[: part.shape[0], : part.shape[1]]
        drawn = pixels != clear
        part[drawn, :3] = (COLORS if colors is None else colors)[pixels][drawn]
        part[drawn, 3] = 255
        yield canvas.copy()
        if disposal == CLEAR:
            part[:] = 0
        elif disposal == RESTORE:
            canvas = before


ANIMATION = [
    (indices(20, 16), (0, 0), KEEP, None, None),
    (indices(6, 5, 1), (2, 3), RESTORE, 1, None),
    (indices(7, 7, 2), (5, 1), CLEAR, None, COLORS[::-1]),
    (indices(9, 9, 3), (15, 10), KEEP, 4, None),
    (indices(20, 16, 4), (0, 0), KEEP, 0, None),
]


@pytest.fixture
def animation(tmp_path):
    (tmp_path / "a.gif").write_bytes(gif(20, 16, *(frame(*each) for each in ANIMATION)))
    return tmp_path / "a.gif"


@pytest.mark.parametrize("frames, jobs", [("all", 1), ("all", 3), ("3", 1), ("2-4", 2)])
def test_frames_are_composed_as_a_viewer_shows_them(animation, frames, jobs):
    out = animation.with_name("out")
    run("convert", "--frames", frames, "-j", jobs, animation, "-o", f"{out}/")
    wanted = {"all": slice(None), "3": slice(3, 4), "2-4": slice(2, 5)}[frames]
    expected = list(shown((20, 16), ANIMATION))[wanted]
    for path, canvas in zip(sorted(out.glob("*.png")), expected, strict=True):
        pixels = np.array(Image.open(path))
        assert_same(pixels * (pixels[..., 3:] > 0), canvas)


def test_the_default_is_the_first_frame_with_a_warning(animation):
    assert_same(read(animation.read_bytes()), next(shown((20, 16), ANIMATION)))
    assert "several frames" in run("convert", animation, "-f", "png").stderr
    run("convert", "--strict", animation, "-f", "png", status=1)
    limited = run("info", "--frames", "all", "--max-frames", 4, animation, status=1)
    assert "more than 4" in limited.stderr


def test_an_animation_that_is_cut_short_keeps_its_whole_frames(animation):
    animation.write_bytes(animation.read_bytes()[:-100])
    assert_same(read(animation.read_bytes()), next(shown((20, 16), ANIMATION)))
    second_is_cut = gif(13, 11, frame(indices()), frame(indices()))[:-20]
    assert "cut short after" in run("convert", "-f", "png", stdin=second_is_cut).stderr
    assert b"damaged" in run("check", animation, status=3).stdout
    run("convert", "--frames", "all", animation, "-o", f"{animation.parent}/out/", status=3)
    assert len(list(animation.parent.glob("out/*.png"))) == 4


def test_damage_and_limits():
    whole = gif(13, 11, frame(indices()))
    for length in [8, 100, len(whole) - 160, len(whole) - 20]:
        assert "cut short" in refusal(whole[:length])
    assert "no picture" in refusal(gif(13, 11))
    assert "the GIF data are" in refusal(whole.replace(b"\x0d\0\x0b\0\0\7", b"\x0d\0\x0c\0\0\7"))
    assert "damaged" in refusal(gif(13, 11, b"junk", frame(indices())))
    assert "--max-pixels" in refusal(gif(65535, 65535, frame(indices())))
