"""The loop over items, when memory or descriptors are short."""

import random
import resource
from pathlib import Path

import numpy as np
import pytest

from support import IMGPRE, IS_SANITIZED, peak_megabytes, run
from trees import visible

pytestmark = pytest.mark.usefixtures("in_empty_folder")
own_memory = pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need their own memory")


def save_pgm(path, side, level=65):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(b"P5 %d %d 255\n" % (side, side) + bytes([level]) * side * side)


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@own_memory
def test_memory_is_flat_with_mixed_sizes():
    save_pgm("big.pgm", 2600)
    save_pgm("small.pgm", 1)
    names = random.Random(1).choices(["big.pgm", "small.pgm"], [2, 98], k=4000)
    Path("list").write_text("\n".join(names))
    command = [IMGPRE, "pack", "-q", "-T", "list", "-j4", "-o", "/dev/null"]
    # For each thread, in the queue and again among the spare tasks: one file, and 4 MB.
    assert peak_megabytes(*command) < 4 * 2 * (7 + 4) + 60


@pytest.mark.parametrize(("descriptors", "jobs"), [(128, 16), (40, 200)])
def test_a_slow_image_does_not_use_up_the_descriptors(descriptors, jobs):
    save_pgm("in/0000.pgm", 700)
    for number in range(1000, 1400):
        save_pgm(f"in/{number}.pgm", 1)
    line = f"convert --depth 16 + median -k 9 in -j{jobs} -o out/"
    run(*line.split(), preexec_fn=limit(resource.RLIMIT_NOFILE, descriptors))
    assert len(visible(Path("out"))) == 401


LARGE_CHAIN = (
    "resize --size 12000 --filter nearest + flip --vertical + resize --size 8 --filter nearest"
)


@own_memory
def test_items_that_fit_only_one_at_a_time_all_get_their_rows():
    for level in range(5):
        save_pgm(f"in/{level}.pgm", 4, level)
    line = f"{LARGE_CHAIN} + tensorize --dtype u8 in -j4 -o x.npy"
    run(*line.split(), preexec_fn=limit(resource.RLIMIT_DATA, 250 << 20))
    assert np.load("x.npy")[:, 0, 0, 0].tolist() == list(range(5))


@own_memory
@pytest.mark.parametrize("jobs", [1, 4])
def test_no_tensor_is_published_without_an_item_that_never_fits(jobs):
    for number, side in enumerate([4, 4, 400, 4, 4]):
        save_pgm(f"in/{number}.pgm", side)
    line = "resize --scale 50 + flip --vertical + resize --size 8 + tensorize in -o out/x.npy"
    result = run(
        *line.split(), "-j", jobs, status=1, preexec_fn=limit(resource.RLIMIT_DATA, 250 << 20)
    )
    assert "2.pgm: out of memory" in result.stderr
    assert list(Path("out").iterdir()) == []
