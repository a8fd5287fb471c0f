"""The grammar of the command line, its messages and its exit statuses."""

import os
import pty
import subprocess

import numpy as np
import pytest

from support import IMGPRE, assert_same, run
from trees import load, make_classes, save, snapshot


@pytest.fixture(autouse=True)
def pixels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "a.png")


@pytest.mark.parametrize(
    "line",
    [
        "flip --vertical + crop --box 1,2,3,4 a.png -o b.png",
        "flip a.png --vertical -o b.png + crop --box=1,2,3,4",
        "-qj2 flip --vertical + --output=b.png crop a.png --box 1,2,3,4",
        "flip --vertical + crop --box 0,0,1,1 --box 1,2,3,4 -ob.png -- a.png",
    ],
)
def test_options_and_inputs_may_stand_anywhere(line, pixels):
    run(*line.split(), env={"POSIXLY_CORRECT": "1"})
    assert_same(load("b.png"), pixels[::-1][2:6, 1:4])


@pytest.mark.parametrize("name", ["+", "--vertical", "-o"])
def test_two_dashes_end_options_and_plus(name, pixels):
    os.rename("a.png", name)
    assert_same(load(run("convert", "--", name).stdout), pixels)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "a command is missing"),
        ("rezise --short 4", "did you mean 'resize'?"),
        ("gaussian", "did you mean 'gauss'?"),
        ("a.png", "a command must come before"),
        ("resize --shor 4", "did you mean '--short'?"),
        ("resize -short 4", "did you mean '--short'?"),
        ("resize --short 4 --filter bilnear", "did you mean 'bilinear'?"),
        ("resize --short 4 --long 4", "--short and --long exclude each other"),
        ("resize --short 0", "--short"),
        ("resize --short 1.5", "whole number"),
        ("resize --short 99999999999", "--short"),
        ("resize --scale nan", "not a finite number"),
        ("resize --scale 0x10", "not a finite number"),
        ("resize --size 4x", "not a size"),
        ("crop --box 1,2,3", "takes 4 numbers"),
        ("crop --box 1,2,,3", "not a list"),
        ("flip --vertical=yes", "takes no value"),
        ("gray + + gray", "unknown command '+'"),
        ("gray -j 0", "--jobs"),
        ("gray --quality 101", "from 1 to 100"),
        ("gray --max-pixels 5X", "such as 500, 64K"),
        ("gray -f pgn", "did you mean 'png'?"),
        ("gray --labels dirs", "give boxes with --annotations"),
        ("info --labels dirs", "--labels does not apply to info"),
        ("gray --part 3/3", "K counts from 0"),
        ("gray --mask-fill 1", "needs --mask"),
        ("gray --mask -f jpg", "would mix the labels"),
        ("gray --in-place", "exclude each other"),
        ("sobel --axis x --signed -f png", "signed"),
        ("tensorize + gray", "ends a chain"),
        ("tensorize --classes c.txt", "needs --labels"),
    ],
)
def test_a_wrong_command_line_says_why_and_touches_nothing(line, message, tmp_path):
    before = snapshot(tmp_path)
    result = run(*line.split(), *(["a.png", "-o", "out/"] if line else []), status=2)
    assert result.stderr.startswith("imgpre: ")
    assert message in result.stderr
    assert snapshot(tmp_path) == before
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gray a.png +", "a step must follow"),
        ("gray a.png -o", "--output needs a value"),
        ("gray a.png -o b.xyz", "end the output's name in"),
        ("gray a.png -f png -o b.jpg", "does not suit"),
        ("gray a.png a.png -o b.png", "for a folder"),
        ("gray a.png a.png", "--tar"),
        ("gray a.png --resume", "needs an -o"),
        ("gray - -T -", "only once"),
    ],
)
def test_a_wrong_ending(line, message):
    assert message in run(*line.split(), status=2).stderr


def test_an_unknown_cpu_is_refused():
    assert "IMGPRE_CPU" in run("gray", "a.png", env={"IMGPRE_CPU": "z80"}, status=2).stderr


@pytest.mark.parametrize("line", ["resize --help", "help resize", "gray + resize -h", "-h resize"])
def test_help_goes_to_standard_output(line):
    result = run(*line.split())
    assert result.stderr == ""
    assert b"Usage: imgpre" in result.stdout
    assert b"Examples" in result.stdout
    assert b"--short N" in result.stdout


@pytest.mark.parametrize("line", ["--help", "help steps", "--help options"])
def test_help_fits_a_narrow_window(line):
    text = run(*line.split(), env={"COLUMNS": "50"}).stdout.decode()
    prose = [line for line in text.splitlines()[1:] if not line.startswith("  imgpre ")]
    assert max(map(len, prose)) < 50


def test_version_names_libraries_formats_and_the_instruction_set():
    text = run("--version", env={"IMGPRE_CPU": "c"}).stdout.decode()
    assert text.startswith("imgpre 1.1.0\n")
    for word in ["libjpeg-turbo", "libpng", "jpeg png", "instruction set: c\n"]:
        assert word in text


def on_terminal(*args, env=None):
    """The exit status, and all that a terminal was sent."""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    status = subprocess.run([IMGPRE, *args], **streams, env=environment, check=False).returncode
    text = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    return status, text


def test_a_terminal_gets_no_binary_and_is_not_read():
    for args, message in [(["a.png"], "binary data"), (["-o", "b.png"], "no input")]:
        status, text = on_terminal("gray", *args)
        assert status == 2
        assert message in text


def test_only_a_terminal_gets_a_bar_and_colour(tmp_path):
    make_classes(tmp_path / "in")
    (tmp_path / "in" / "bad.jpg").write_bytes(b"")

    _, coloured = on_terminal("gray", "in", "-o", "out/")
    _, plain = on_terminal("gray", "in", "-o", "out/", env={"NO_COLOR": "1"})
    piped = run("gray", "in", "-o", "out/", status=3).stderr
    assert "\x1b[31m" in coloured
    assert "\x1b[31m" not in plain
    assert "/s " in plain and " left" in plain
    assert "\x1b" not in piped and "\r" not in piped
    for text in coloured, plain, piped:
        assert "6 done, 0 skipped, 1 failed" in text.splitlines()[-1]


def test_quiet_and_verbose(tmp_path):
    make_classes(tmp_path / "in")
    assert run("gray", "-q", "in", "-o", "out/").stderr == ""
    assert run("gray", "a.png").stderr == ""
    assert "imgpre: dog/05.png: done" in run("gray", "-v", "in", "-o", "out/").stderr


@pytest.mark.parametrize("how", ["affinity", "variable"])
def test_the_default_thread_count_follows_the_environment(how):
    first_cpu = {min(os.sched_getaffinity(0))}
    limits = {
        "affinity": {"preexec_fn": lambda: os.sched_setaffinity(0, first_cpu)},
        "variable": {"env": {"OMP_NUM_THREADS": "1"}},
    }
    assert "; 1 thread," in run("gray", "-v", "a.png", **limits[how]).stderr


def test_the_pixel_limit_covers_inputs_and_results(tmp_path):
    assert "--max-pixels" in run("gray", "--max-pixels", 107, "a.png", status=1).stderr
    run("gray", "--max-pixels", 108, "a.png")
    assert "--max-pixels" in run("resize", "--size", 30000, "a.png", status=1).stderr

    # Only the window that the crop needs is ever made.
    result = run("resize", "--size", 3000000, "+", "crop", "--center", 4, "a.png")
    assert np.shape(load(result.stdout)) == (4, 4, 3)
