"""--part and merge: the parts of a run, joined, are the single run."""

import json
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

from support import noise, run
from trees import make_classes, save, snapshot


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    """Nine items; the first two and one more are bad."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if re.match("SLURM_|OMPI_|PMI_|RANK$|WORLD_SIZE$", name):
            monkeypatch.delenv(name)
    make_classes(tmp_path / "in", 5)
    save(tmp_path / "in" / os.fsdecode(b'd\xff/a, "row": 1.png'))
    for name in ["cat/0.png", "cat/00.jpg", "dog/02.png"]:
        (tmp_path / "in" / name).write_text("damaged")


def make_parts(count, output="parts/x.npy", options="--labels dirs in", only=None):
    for index in range(count) if only is None else only:
        result = run(
            "tensorize", *options.split(), "--part", f"{index}/{count}", "-o", output, status=None
        )
        assert result.returncode in (0, 3), result.stderr
    return sorted(Path(output).parent.iterdir())


@pytest.mark.parametrize("count", [1, 2, 4, 13])
@pytest.mark.parametrize(
    ("options", "part_name", "name"),
    [
        ("--labels dirs --mean 0.48145466 --std 0.1,0.2,0.3", "x.npy", "x.npy"),
        ("--labels dirs --dtype bf16 --layout nhwc --shuffle", "x.safetensors", "x.safetensors"),
        ("--labels dirs --dtype u8", "x.raw", "x.raw"),
        ("--size 5 --group-norm 3 --sample 8", "x.bin", "y.npy"),
        ("--labels dirs --dtype f16", "x.npy", "x.safetensors"),
    ],
)
def test_merged_parts_equal_the_single_run(count, options, part_name, name):
    run("tensorize", *options.split(), "in", "-o", f"single/{name}", status=3)
    files = make_parts(count, f"parts/{part_name}", f"{options} in")
    random.Random(count).shuffle(files)
    run("merge", *files, "-o", f"merged/{name}")
    assert snapshot(Path("merged")) == snapshot(Path("single"))


def test_an_empty_part_does_not_set_the_dtype(tmp_path):
    save(tmp_path / "masks/m.png", noise(7, 6, 1, np.uint16))
    run("tensorize", "--mask", "masks", "-o", "single/x.npy")
    run("merge", *make_parts(3, options="--mask masks"), "-o", "merged/x.npy")
    assert snapshot(Path("merged")) == snapshot(Path("single"))


@pytest.mark.parametrize("format_", ["npy", "raw", "safetensors"])
def test_to_standard_output(format_):
    single = run("tensorize", "--labels", "dirs", "in", "-f", format_, status=3).stdout
    assert run("merge", *make_parts(3), "-f", format_).stdout == single


def test_the_merged_tensor_is_complete_for_resume():
    assert "6 results; 3 items had failed" in run("merge", *make_parts(2), "-o", "x.npy").stderr
    resumed = run("tensorize", "--labels", "dirs", "in", "-o", "x.npy", "--resume", status=3)
    assert "0 done, 6 skipped" in resumed.stderr


def assert_refused(message, *operands, status=1, output="x.npy"):
    Path("x.npy").write_text("an earlier output")
    before = snapshot(Path())
    assert message in run("merge", *operands, "-o", output, status=status).stderr
    assert snapshot(Path()) == before


def test_missing_repeated_and_whole():
    files = make_parts(7, only=[0, 2, 6])
    assert_refused("parts 1,3-5 of 7 are missing", *files)
    files = make_parts(7, only=[1, 3, 4, 5])
    again = "./parts/x.part-00002-of-00007.npy"
    assert_refused("part 2 is repeated", *files, again)
    assert_refused("would replace an input", *files, status=2, output=again)
    assert_refused("one tensor", *files, status=2, output="folder/")
    assert_refused("name the parts", status=2)
    run("tensorize", "in", "-o", "whole.npy", status=3)
    assert_refused("whole.npy: a whole tensor", *files, "whole.npy")

    assert len(run("merge", "-n", *files, "-o", "new.npy").stdout.splitlines()) == 7
    assert not Path("new.npy").exists()


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (3, "--labels dirs in", "different numbers of parts"),
        (2, "--labels dirs --mean 0.5 in", "recipes differ"),
        (2, "--labels dirs --shuffle in", "lists of inputs differ"),
        (2, "in", "classes differ"),
    ],
)
def test_parts_of_other_runs(count, options, message):
    make_parts(2, only=[0])
    assert_refused(message, *make_parts(count, options=options, only=[1]))


def test_parts_of_other_sizes(tmp_path):
    save(tmp_path / "sizes/a.png", noise(5, 6))
    save(tmp_path / "sizes/b.png", noise(7, 6))
    assert_refused("1x3x6x7 f32, and a tensor needs one size", *make_parts(2, options="sizes"))


def test_parts_with_nothing_in_them():
    assert_refused("none of the inputs", *make_parts(2, options="in/cat/0.png"))


@pytest.mark.parametrize("ending", [".npy", ".labels.npy", ".npy.json", ".npy.jsonl"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_damaged_part_is_named(ending, is_removed):
    make_parts(2)
    damaged = Path(f"parts/x.part-00001-of-00002{ending}")
    if is_removed:
        damaged.unlink()
    else:
        damaged.write_bytes(damaged.read_bytes()[:-5])
    tensors = [f"parts/x.part-0000{index}-of-00002.npy" for index in range(2)]
    assert_refused("x.part-00001-of-00002", *tensors)


def test_a_manifest_that_lost_a_line():
    files = make_parts(2)
    manifest = Path("parts/x.part-00000-of-00002.npy.jsonl")
    manifest.write_bytes(manifest.read_bytes().split(b"\n", 1)[1])
    assert_refused("does not list the 4 items", *files)


def variables(text):
    return dict(pair.split("=") for pair in text.split())


def array(task, first, last, count, step=1):
    values = {"ID": task, "MIN": first, "MAX": last, "COUNT": count, "STEP": step}
    return " ".join(f"SLURM_ARRAY_TASK_{key}={value}" for key, value in values.items())


SCRIPT = "SLURM_JOB_ID=9 SLURM_PROCID=0 SLURM_NTASKS=8"
STEP = "SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID=1 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=2"


@pytest.mark.parametrize(
    ("environment", "index", "count", "launcher"),
    [
        ("RANK=2 WORLD_SIZE=4", 2, 4, "torchrun"),
        ("OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3", 1, 3, "Open MPI"),
        ("PMI_RANK=0 PMI_SIZE=5", 0, 5, "MPICH"),
        (STEP, 1, 2, "srun"),
        (f"{STEP} RANK=5 WORLD_SIZE=6", 5, 6, "torchrun"),
        (f"{STEP} RANK=0 WORLD_SIZE=2", 1, 2, "srun"),
        (f"{STEP} RANK=0 LOCAL_RANK=0 WORLD_SIZE=1", 1, 2, "srun"),
        (f"{STEP} RANK=0 WORLD_SIZE=2 TORCHELASTIC_RUN_ID=none", 0, 2, "torchrun"),
        (f"{SCRIPT} RANK=3 WORLD_SIZE=4", 3, 4, "torchrun"),
        ("PMI_RANK=2 PMI_SIZE=5 RANK=0 WORLD_SIZE=5", 2, 5, "MPICH"),
        (f"{SCRIPT} OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=8", 3, 8, "Open MPI"),
        (f"{SCRIPT} {array(2, 0, 3, 4)}", 2, 4, "job array"),
        (array(1, 1, 4, 4), 0, 4, "job array"),
        (array(20, 10, 30, 3, step=10), 1, 3, "job array"),
        (f"{STEP} {array(2, 0, 3, 4)}", 5, 8, "job array and its ranks"),
    ],
)
def test_part_auto(environment, index, count, launcher):
    line = "tensorize --part auto in/dog/01.png -o out/x.npy"
    stderr = run(*line.split(), env=variables(environment)).stderr
    assert re.search(f"part {index}/{count}, from .*{launcher}", stderr)
    assert Path(f"out/x.part-{index:05}-of-{count:05}.npy").exists()


@pytest.mark.parametrize(
    "environment",
    [
        "",
        SCRIPT,
        "RANK=1",
        "RANK=4 WORLD_SIZE=4",
        "RANK=x WORLD_SIZE=4",
        f"{STEP} RANK=0 LOCAL_RANK=0 WORLD_SIZE=16",
        f"{STEP} SLURM_PROCID=0 RANK=0 WORLD_SIZE=16",
        array(7, 1, 7, 2),
        "SLURM_ARRAY_TASK_ID=1",
    ],
)
def test_part_auto_does_not_guess(environment):
    line = "tensorize --part auto in -o out/x.npy"
    assert "--part" in run(*line.split(), env=variables(environment), status=2).stderr


def test_the_result_as_a_table_and_as_json():
    files = make_parts(2)
    assert re.search(rb"shape +6x3x9x12\n", run("merge", *files, "-o", "x.npy").stdout)
    assert run("merge", *files, "-o", "x.npy", "-q").stdout == b""
    assert json.loads(run("merge", *files, "-o", "x.npy", "--json").stdout) == {
        "output": "x.npy",
        "parts": 2,
        "shape": [6, 3, 9, 12],
        "dtype": "f32",
        "count": 6,
        "failed": 3,
    }
    assert "cannot share" in run("merge", *files, "--json", status=2).stderr


def test_resume_keeps_a_complete_output_and_refuses_another_recipe():
    line = ["merge", *make_parts(2), "-o", "x.npy", "--resume"]
    run(*line)
    whole = Path("x.npy").read_bytes()
    assert "already merged" in run(*line).stderr
    os.truncate("x.npy", 200)
    assert "already" not in run(*line).stderr
    assert Path("x.npy").read_bytes() == whole
    run("tensorize", "--dtype", "u8", "in", "-o", "x.npy", status=3)
    assert "another recipe" in run(*line, status=2).stderr


def test_tiles_are_not_counted_as_items():
    for part in ["0/2", "1/2"]:
        options = ["--part", part, "-o", "parts/x.npy"]
        run("tile", "--size", 2, "+", "tensorize", "in", *options, status=None)
    message = run("merge", *sorted(Path("parts").iterdir()), "-o", "x.npy").stderr
    assert f"2 parts: {len(np.load('x.npy'))} results; 3 items had failed" in message
