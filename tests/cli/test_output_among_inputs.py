"""Originals are safe from an -o inside the input, and from an --in-place run that ends early."""

import fcntl
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import IMGPRE, assert_same, noise, run
from trees import load, make_classes, save, snapshot

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("command", ["gray", "pack --labels dirs", "tensorize"])
@pytest.mark.parametrize("output", ["in/dog", "link/"])
def test_an_output_folder_of_originals_is_refused(command, output):
    make_classes(Path("in"))
    os.symlink("in/dog", "link")
    before = snapshot(Path("in"))
    assert "holds originals" in run(*command.split(), "in", "-o", output, status=2).stderr
    assert snapshot(Path("in")) == before


def test_an_output_folder_of_our_own_is_passed_over_until_an_original_joins_it():
    make_classes(Path("in"))
    for chain in ["gray -f bmp", "convert", "convert"]:
        assert "6 done" in run(*chain.split(), "in", "-o", "in/small/").stderr
    save(Path("in/small/mine.png"))
    assert "mine.png" in run("convert", "in", "-o", "in/small/", status=2).stderr


def test_a_run_that_is_reading_the_record_loses_no_line_to_one_that_tidies_it():
    make_classes(Path("in"))
    run("gray", "in", "-o", "in/small/")
    with open("in/small/.imgpre.record", "rb", buffering=0) as record:
        lines = record.read()
        run("flip", "--vertical", "in", "-o", "in/small/")
        assert os.pread(record.fileno(), len(lines), 0) == lines


def test_a_run_that_waits_for_a_tidying_adds_its_lines_to_the_new_record():
    make_classes(Path("in"))
    command = ["gray", "in", "-o", "in/small/"]
    run(*command)
    save(Path("in/new.png"))
    path = Path("in/small/.imgpre.record")
    with path.open("rb") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        process = subprocess.Popen([IMGPRE, *command, "-q"])
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        path.unlink()
        path.write_bytes(record.read())
    assert process.wait() == 0
    assert "0 done, 7 skipped" in run(*command, "--resume").stderr


def assert_inverted_once(images):
    for name, pixels in images.items():
        assert_same(load(f"in/{name}"), 255 - pixels)
    assert not list(Path("in").rglob(".*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_in_place_is_finished_by_the_same_command(number):
    images = make_classes(Path("in"))
    images["slow.png"] = noise(12, 9)
    os.mkfifo("slow.png")
    command = ["lut", "--invert", "--in-place", "-j1", "in", "slow.png"]
    last = Path("in/dog/05.png").stat().st_ino

    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [IMGPRE, *command], stderr=subprocess.PIPE, text=True, preexec_fn=allow_interrupts
    ) as process:
        while Path("in/dog/05.png").stat().st_ino == last and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(number)
        report = process.stderr.read()
    assert process.returncode == -number
    slow = images.pop("slow.png")
    if number != signal.SIGKILL:
        assert all(f"changed {Path('in', name).resolve()}\n" in report for name in images)
        assert "slow.png" not in report

    os.remove("slow.png")
    save(Path("slow.png"), slow)
    assert "1 done, 6 skipped" in run(*command).stderr
    assert_inverted_once(images)
    assert_same(load("slow.png"), 255 - slow)


def test_so_is_one_that_strict_has_stopped():
    images = make_classes(Path("in"))
    Path("in/dog/00.png").write_bytes(b"junk")
    command = ["lut", "--invert", "--in-place", "--strict", "in"]
    assert "3 files were changed in place" in run(*command, status=1).stderr
    Path("in/dog/00.png").unlink()
    assert "3 done, 3 skipped" in run(*command).stderr
    assert_inverted_once(images)


@pytest.mark.parametrize("batches", [[slice(6)], [slice(2), slice(2, 6)]])
def test_a_pattern_may_match_other_files_the_second_time(batches):
    images = make_classes(Path("in"))
    Path("in/dog/00.png").write_bytes(b"junk")
    command = ["lut", "--invert", "--in-place", "--strict"]
    run(*command, *sorted(Path("in").glob("*/*.png")), status=1)
    Path("in/dog/00.png").unlink()
    for batch in batches:
        assert "did not finish" in run(*command, *sorted(Path("in").glob("*/*.png"))[batch]).stderr
    if len(batches) > 1:
        (record,) = Path("in").rglob(".*")
        record.unlink()
    assert_inverted_once(images)


def test_a_finished_run_in_place_may_be_repeated():
    images = make_classes(Path("in"))
    for _ in range(3):
        assert "6 done" in run("lut", "--invert", "--in-place", "in").stderr
    assert_inverted_once(images)
