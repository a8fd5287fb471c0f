"""Seeded random chains: the engine must not change a pixel, however it cuts up the work."""

import random
import resource

import pytest

from support import (
    DTYPES,
    IS_SANITIZED,
    apply,
    assert_independent_of_cutting,
    assert_same,
    noise,
    npy_bytes,
    run,
)
from trees import make_classes, save, snapshot


def random_step(rng):
    def side():
        return rng.choice([1, 2, rng.randint(3, 70)])

    size = f"{side()}x{side()}"
    resampler = rng.choice(["nearest", "box", "bilinear", "bicubic", "lanczos"])
    return rng.choice(
        [
            f"resize --size {size} --filter {resampler}",
            f"resize --fit {size} --filter {resampler} --like opencv",
            f"resize-bicubic --size {size}",
            f"crop --center {size}",
            f"pad --multiple {side()}",
            f"flip --{rng.choice(['horizontal', 'vertical'])}",
            f"affine --rotate {rng.choice([90, 17])} --expand",
            f"convert --depth {rng.choice(['8', '16', 'f32'])}",
            f"convert --channels {rng.randint(1, 4)}",
            f"{rng.choice(['mean', 'median', 'gauss'])} -k {rng.choice([3, 5, 21])}",
            f"lut --{rng.choice(['invert', 'gamma 0.6', 'log'])}",
            f"threshold --{rng.choice(['otsu', 'sauvola', 'adaptive mean'])}",
            rng.choice(["gray", "equalize", "equalize --clahe", "flatfield --auto 7"]),
            rng.choice(["sobel", "roberts", "canny", "marr-hildreth"]),
        ]
    )


@pytest.mark.parametrize("seed", range(120))
def test_a_chain_equals_its_steps_one_by_one(seed):
    rng = random.Random(seed)
    width, height = (rng.choice([1, 2, rng.randint(3, 150)]) for _ in range(2))
    image = noise(width, height, rng.randint(1, 4), rng.choice(DTYPES), seed)
    steps = [random_step(rng) for _ in range(rng.randint(2, 5))]
    chain = " + ".join(steps)

    expected = image
    for step in steps:
        expected = apply(step, expected)
    assert_same(apply(chain, image), expected)
    assert_independent_of_cutting(chain, image)


@pytest.mark.parametrize("extension", ["jpg", "png"])
@pytest.mark.parametrize(
    "chain",
    [
        "convert",
        "gauss -s 3 + crop --box 90,300,200,100",
        "resize --size 9x7 --filter nearest",
        "resize --long 40 + sobel",
        "mean -k 51 + equalize + resize --scale 1.3",
        "tensorize --preset clip --dtype f16",
    ],
)
def test_threads_that_share_one_large_image_give_the_same_bytes(chain, extension, tmp_path):
    path = tmp_path / f"large.{extension}"
    save(path, noise(500, 1100))
    output = [] if "tensorize" in chain else ["-f", extension]
    alone = run(*chain.split(), path, *output, "-j", 1).stdout
    for jobs in [2, 5]:
        assert run(*chain.split(), path, *output, "-j", jobs).stdout == alone


def test_a_batch_gives_the_same_bytes_for_any_threads_cpu_and_strips(tmp_path):
    make_classes(tmp_path / "in", 40, (90, 60))
    (tmp_path / "in/cat/bad.png").write_bytes(b"")
    settings = [(1, {}), (2, {"IMGPRE_CPU": "c"}), (16, {"IMGPRE_STRIP_ROWS": "3"})]
    for jobs, env in settings:
        common = ["-j", jobs, tmp_path / "in", "-o"]
        out = tmp_path / str(jobs)
        run(
            "tensorize",
            "--preset",
            "dinov2",
            "--size",
            40,
            *common,
            out / "x.npy",
            env=env,
            status=3,
        )
        run("gauss", *common, f"{out}/images/", env=env, status=3)
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "2") == snapshot(tmp_path / "16")


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs a vast address space")
@pytest.mark.parametrize(
    "step",
    [
        "equalize",
        "equalize --clahe",
        "threshold",
        "canny",
        "marr-hildreth",
        "deconvolve --psf disk:2",
    ],
)
def test_a_step_that_needs_all_of_a_vast_image_is_refused_at_once(step):
    """The result is small, so only the step's own input is past the limit."""

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    chain = f"pad --size 268435456 + {step} + crop --center 4".split()
    result = run(*chain, "-j", 1, stdin=npy_bytes(noise(4, 4, 1)), status=1, preexec_fn=cap_memory)
    assert "--max-pixels" in result.stderr
