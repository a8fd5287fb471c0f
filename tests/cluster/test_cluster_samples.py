"""The scripts of samples/cluster give the single run's bytes, also after a part has failed."""

import os
import subprocess
from pathlib import Path

import pytest

from support import IMGPRE, ROOT, run
from trees import make_classes, snapshot

SAMPLES = ROOT / "samples/cluster"
JOB = ["tensorize", "--preset", "vit", "--size", "16", "--labels", "dirs", "my photos"]
OUTPUT = "out put/x.npy"
SETTINGS = {
    "IMGPRE": str(IMGPRE),
    "MPIRUN_FLAGS": "--allow-run-as-root --host localhost:4 --mca oob_tcp_if_include lo",
}


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    """The first part has a bad file, and so ends with status 3."""
    monkeypatch.chdir(tmp_path)
    make_classes(tmp_path / "my photos", 10)
    (tmp_path / "my photos/cat/00.jpg").write_text("damaged")
    run(*JOB, "-o", "single/x.npy", status=3)


def launch(*command, **variables):
    environment = {**os.environ, **SETTINGS, "PARALLEL_HOME": os.getcwd(), **variables}
    return subprocess.run(command, env=environment, timeout=120, check=False).returncode


def part(index):
    return Path(f"out put/x.part-{index:05}-of-00004.npy")


def assert_merged():
    merged = {name: data for name, data in snapshot(Path("out put")).items() if "part-" not in name}
    assert merged == snapshot(Path("single"))


def test_job_array_with_a_task_that_fails_and_is_run_again(slurm):
    part(2).mkdir(parents=True)  # a folder stands in its way
    assert launch(SAMPLES / "slurm.sh", "4", OUTPUT, *JOB, **slurm.variables) == 0
    slurm.wait_for_jobs()
    states = slurm.ask("squeue", "--noheader", "--states=all", "--array", "--format=%j %T")
    expected = ["imgpre COMPLETED"] * 3 + ["imgpre FAILED", "imgpre-merge CANCELLED"]
    assert sorted(states.splitlines()) == expected
    assert not Path(OUTPUT).exists()

    part(2).rmdir()
    assert launch(SAMPLES / "slurm.sh", "4", OUTPUT, *JOB, PARTS="2", **slurm.variables) == 0
    slurm.wait_for_jobs()
    assert_merged()
    assert len(list(Path().glob("imgpre-[0-9]*.log"))) == 4 + 1


def test_part_auto_under_srun(slurm):
    command = [IMGPRE, *JOB, "--part", "auto", "-o", OUTPUT]
    assert launch("srun", "--nodes=2", "--ntasks=4", *command, **slurm.variables) == 3
    run("merge", *map(part, range(4)), "-o", OUTPUT)
    assert_merged()


def test_part_auto_in_a_job_array(slurm):
    Path("job.sh").write_text('#!/bin/sh\nexec "$@"\n')
    command = [IMGPRE, *JOB, "--part", "auto", "-o", OUTPUT]
    assert launch("sbatch", "--array=1-4", "job.sh", *command, **slurm.variables) == 0
    slurm.wait_for_jobs()
    run("merge", *map(part, range(4)), "-o", OUTPUT)
    assert_merged()


@pytest.mark.parametrize("script", ["mpirun.sh", "parallel.sh"])
def test_a_second_run_does_only_the_unfinished_parts(script):
    part(2).mkdir(parents=True)
    assert launch(SAMPLES / script, "4", OUTPUT, *JOB) != 0
    assert not Path(OUTPUT).exists()

    part(2).rmdir()
    finished = [part(i) for i in range(4) if Path(f"{part(i)}.json").exists()]
    inodes = [path.stat().st_ino for path in finished]
    assert launch(SAMPLES / script, "4", OUTPUT, *JOB) == 0
    assert_merged()
    assert [path.stat().st_ino for path in finished] == inodes
