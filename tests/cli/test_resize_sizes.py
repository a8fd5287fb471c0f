"""The sizes that resize makes beyond one scale. tests/parity holds each --rule to its owner."""

import pytest

from support import apply, assert_independent_of_cutting, noise, run


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--width 50", (50, 30)),
        ("--height 45", (75, 45)),
        ("--width 7 --height 9", (7, 9)),
        ("--cover 30x30", (50, 30)),
        ("--cover 200x30", (200, 120)),
        ("--short 90 --max-long 200", (150, 90)),
        ("--short 90 --max-long 111", (111, 66)),
        ("--max-long 50", (50, 30)),
        ("--max-long 500", (100, 60)),
        ("--multiple 16", (96, 64)),
        ("--multiple 16 --round down", (96, 48)),
        ("--multiple 16 --round up", (112, 64)),
        ("--multiple 16 --round up --no-upscale", (96, 48)),
        ("--multiple 500", (500, 500)),
        ("--max-area 1500", (50, 30)),
        ("--max-area 1500 --multiple 8", (48, 24)),
        ("--max-area 1M", (100, 60)),
        ("--min-area 24000 --multiple 7", (203, 126)),
        ("--short 120 --max-area 1500", (50, 30)),
    ],
)
def test_sizes(options, size):
    assert apply(f"resize {options}", noise(100, 60, 1)).shape == size[::-1]


@pytest.mark.parametrize(
    "options",
    [
        "--like torchvision",
        "--like torchvision --filter nearest",
        "--like torchvision --filter bilinear --antialias off",
        "--like torchvision --filter bilinear --antialias gauss",
        "--like skimage --filter bilinear",
        "--reducing-gap 1.5",
    ],
)
@pytest.mark.parametrize("size", ["23x11", "140x150"])
def test_any_cutting_gives_the_same_pixels(options, size):
    for depth in ("8", "f32"):
        chain = f"convert --depth {depth} + resize --size {size} {options}"
        assert_independent_of_cutting(chain, noise(101, 67))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--short 8 --height 8", "--short and --height exclude each other"),
        ("--short 8 --round up", "--round needs --multiple"),
        ("--min-area 9 --max-area 8", "--min-area must be at most --max-area"),
        ("--short 8 --rule detr", "--rule detr needs --max-long"),
        ("--long 8 --max-long 9 --rule sam", "--rule sam takes no --max-long"),
        ("--size 8 --like torchvision --filter box", "takes --filter nearest, bilinear or bicubic"),
        ("--size 8 --like skimage", "--like skimage needs --filter bilinear"),
        ("--size 8 --antialias off", "--antialias needs --like torchvision"),
        ("--size 8 --like opencv --reducing-gap 2", "--reducing-gap goes with --like pillow"),
    ],
)
def test_options_that_do_not_go_together(options, message):
    assert message in run("resize", *options.split(), "--dry-run", status=2).stderr
