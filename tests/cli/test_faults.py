"""Signals, kills, full disks and limits: a clear end, and nothing lost."""

import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support import IMGPRE, IS_SANITIZED, noise, run
from trees import make_classes, save, snapshot, visible

JOBS = {
    "images": "gauss in -o out/ --manifest out/m.jsonl",
    "tensor": "tensorize --labels dirs in -o out/x.npy",
}


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_classes(tmp_path / "in", 30, (64, 48))


def temporaries(folder="out"):
    return list(Path(folder).rglob(".imgpre-tmp-*"))


def start_and_stall(output="out/x.npy"):
    """A run that has its temporaries open, and waits for a FIFO's bytes."""
    os.mkfifo("slow.png")
    command = [IMGPRE, "tensorize", "-j1", "in", "slow.png", "-o", output]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    fifo = open("slow.png", "wb")  # noqa: SIM115 (the caller closes it)
    assert temporaries()
    return process, fifo


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_temporaries_and_ends_the_run(number, tmp_path):
    run(*JOBS["tensor"].split())
    before = snapshot(tmp_path / "out")
    process, fifo = start_and_stall()
    with process, fifo:
        process.send_signal(number)
        assert process.wait(30) == -number
    assert snapshot(tmp_path / "out") == before


def test_a_closed_pipe_ends_quietly():
    command = [IMGPRE, "tensorize", "in", "-f", "raw", "--manifest", "out/m.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE
    assert os.listdir("out") == []


def test_a_later_run_clears_a_killed_runs_temporaries_but_not_a_live_runs():
    process, fifo = start_and_stall()
    with process, fifo:
        live = temporaries()
        run("gray", "in", "-o", "out/")
        assert temporaries() == live
        process.kill()
    assert temporaries() == live
    run("gray", "in/cat/00.png", "-o", "out/one.png")
    assert temporaries() == []


@pytest.mark.parametrize("job", JOBS)
def test_kill_and_resume_gives_the_bytes_of_an_unbroken_run(job, tmp_path):
    command = JOBS[job].split()
    started = time.monotonic()
    run(*command)
    duration = time.monotonic() - started
    unbroken = snapshot(tmp_path / "out")

    rng = random.Random(job)
    for _ in range(15):
        shutil.rmtree("out")
        for _ in range(2):
            with subprocess.Popen([IMGPRE, *command, "--resume", "-q"]) as process:
                time.sleep(rng.uniform(0, duration))
                process.kill()
            assert all(
                (tmp_path / "out" / name).read_bytes() == unbroken[name]
                for name in visible(tmp_path / "out")
            )
        run(*command, "--resume")
        assert snapshot(tmp_path / "out") == unbroken


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.mark.parametrize("job", JOBS)
def test_a_file_size_limit_is_a_write_error_that_harms_no_earlier_output(job, tmp_path):
    run(*JOBS[job].split())
    before = snapshot(tmp_path / "out")
    result = run(*JOBS[job].split(), status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 1500))
    assert "imgpre: out/" in result.stderr
    assert "File too large" in result.stderr
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize("line", ["gray in/cat/00.png", "tensorize in", "tensorize in -f raw"])
def test_a_full_disk_is_a_write_error(line):
    result = run(*line.split(), "-o", "/dev/full", status=1)
    assert "imgpre: /dev/full: No space left on device" in result.stderr


def test_text_that_cannot_be_printed_is_a_failure():
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            [IMGPRE, "--help"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (result.returncode, b"No space left" in result.stderr) == (1, True)


def test_permissions(tmp_path):
    """Root may read and write anything, so this runs a copy as an ordinary user."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        binary = shutil.copy(IMGPRE, folder)
        make_classes(folder / "in")
        (folder / "in/cat/00.png").chmod(0)
        (folder / "in/dog").chmod(0)
        (folder / "locked").mkdir(0o555)

        def gray(output):
            user = 65534 if os.getuid() == 0 else None
            options = {"cwd": folder, "user": user, "capture_output": True, "text": True}
            return subprocess.run([binary, "gray", "in", "-o", output], check=False, **options)

        unreadable, unwritable = gray("out/"), gray("locked/")
        (folder / "in/dog").chmod(0o755)
        assert visible(folder / "out") == ["cat/02.png", "cat/04.png"]
    assert unreadable.returncode == 3
    assert "imgpre: cat/00.png: Permission denied" in unreadable.stderr
    assert "imgpre: dog: Permission denied" in unreadable.stderr
    assert unwritable.returncode == 1
    assert "Permission denied" in unwritable.stderr


def test_an_input_that_vanishes_during_the_run_is_left_out():
    os.mkfifo("first.png")
    command = [IMGPRE, "gray", "-j1", "first.png", "in", "-o", "out/"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open("first.png", "wb") as fifo:
            fifo.write(Path("in/cat/00.png").read_bytes())
            os.remove("in/dog/01.png")
        assert "imgpre: dog/01.png: No such file" in process.stderr.read()
    assert process.returncode == 3
    assert len(visible(Path("out"))) == 30


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need their own address space")
def test_an_image_too_large_for_memory_stops_the_run(tmp_path):
    save(tmp_path / "in/large.png", noise(2000, 2000, 1) // 255)
    chain = "resize --scale 10 + flip --vertical + resize --size 8 -j1 in -o out/"
    result = run(*chain.split(), status=1, preexec_fn=limit(resource.RLIMIT_AS, 300 << 20))
    assert "imgpre: large.png: out of memory" in result.stderr
    assert "30 done" in result.stderr
