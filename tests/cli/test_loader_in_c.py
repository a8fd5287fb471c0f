"""The loader through its public API, from a C program, so that the sanitizers can watch it."""

import os
import subprocess
from pathlib import Path

import pytest

from loader_files import (
    BUCKET,
    RANDOM,
    TILE,
    by_the_command,
    make_items,
    make_masks_and_boxes,
    make_photos,
)
from support import BUILD

pytestmark = pytest.mark.usefixtures("in_empty_folder")
ALL = 10**6


def launch(program, limit, chain, words, **env):
    command = [BUILD / "tests/tools" / program, str(limit), chain, *words.split()]
    env = {**os.environ, **env}
    return subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=120, check=False
    )


def events(chain, words, limit=ALL):
    result = launch("run_loader", limit, chain, words)
    assert (result.returncode, result.stderr) == (0, "")
    return [line.partition(" ")[::2] for line in result.stdout.splitlines()]


def gather(lines, kind):
    return [text for word, text in lines if word == kind]


def make_inputs(count, bad):
    make_photos("photos", count, bad)
    Path("given").mkdir()
    for index, data in enumerate(make_items(count, bad)):
        Path(f"given/{index}").write_bytes(data)


@pytest.mark.parametrize("chain", [RANDOM, f"{RANDOM} --copies 3", TILE])
def test_threads_put_each_row_in_its_place_whatever_fails(chain):
    make_inputs(200, bad={0, 7, 8, 9, *range(40, 200, 9), 199})
    expected = by_the_command(chain, "photos", "--labels", "dirs", "--shuffle", "--epoch", 1)
    for options in ["-j1 --batch-size 7", "-j4 --batch-size 1", "-j7 --batch-size 16 --prefetch 1"]:
        lines = events(chain, f"photos --labels dirs --shuffle {options}")
        for name in ("images", "labels"):
            assert "".join(gather(lines, name)) == expected[name].tobytes().hex()
        assert gather(lines, "failure") == [name for name, _ in expected["failures"]]


@pytest.mark.parametrize("chain", [RANDOM, BUCKET, TILE])
@pytest.mark.parametrize("source", ["photos --part 1/2", "--items 60 --part 0/3 --shuffle"])
def test_any_threads_give_the_same_events_and_may_be_stopped_at_any_of_them(chain, source):
    make_inputs(60, bad=range(5, 60, 4))
    whole = events(chain, f"{source} --batch-size 3 -j1")
    assert gather(whole, "count") == [str(len(gather(whole, "images")))]
    assert events(chain, f"{source} --batch-size 3 -j5") == whole
    for limit in (0, 1, 4):
        start = events(chain, f"{source} --batch-size 3 -j5", limit)
        assert start == whole[: len(start)] and len(gather(start, "images")) == limit


def test_a_stream_gives_what_a_list_of_its_items_does():
    make_inputs(50, bad={3, 4, 49})
    listed = events(RANDOM, "--items 50 --batch-size 4 -j1")
    assert [("count", "13"), *events(RANDOM, "--stream --batch-size 4 -j4")] == listed


@pytest.mark.parametrize(
    ("chain", "words"),
    [
        (RANDOM, "photos --labels dirs --shuffle --part 0/2"),
        (BUCKET, "--items 6 --part 1/2"),
        (TILE, "--stream"),
        (f"{RANDOM} --copies 2", "in --masks masks --annotations boxes.json"),
    ],
)
def test_a_failed_allocation_never_crashes_hangs_leaks_or_passes_unnoticed(chain, words):
    make_inputs(6, bad={2, 3})
    make_masks_and_boxes(Path(), 2)

    def attempt(failing):
        env = {"FAIL_ALLOCATION": str(failing), "ALLOCATION_REPORT": "report"}
        result = launch("failing_loader", ALL, chain, f"{words} --batch-size 2 -j1", **env)
        calls, leaks = map(int, Path("report").read_text().split())
        assert result.returncode in (0, 1) and leaks == 0, (failing, result.stderr)
        return result, calls

    unhindered, calls = attempt(0)
    assert unhindered.returncode == 0 and "batch" in unhindered.stdout
    failures = 0
    for failing in range(1, calls + 1):
        result, _ = attempt(failing)
        if result.returncode == 0:
            assert result.stdout == unhindered.stdout, failing
        else:
            assert "memory" in result.stderr and unhindered.stdout.startswith(result.stdout), (
                failing
            )
            failures += 1
    assert failures > calls / 2
