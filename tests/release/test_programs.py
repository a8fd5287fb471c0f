"""Programs that were written for release 1.0 run on this library, and compile with its headers."""

import os
import subprocess
from pathlib import Path

import pytest

from release.releases import NEW, OLD

PEERS_PYTHON = Path(os.environ["IMGPRE_PEERS"], "bin/python")

# With their arguments. The unit tests are those that need only the public functions.
PROGRAMS = {
    "samples/c/bicubic.c": [],
    "samples/c/group_norm.c": [],
    "samples/c/chain.c": ["gauss + tensorize --preset imagenet", "large.jpg", "kinds/RGBA.png"],
    "tests/unit/library_test.c": [],
    "tests/unit/tensor_descriptor_test.c": [],
    "tests/unit/bicubic_test.c": [],
    "tests/unit/group_norm_test.c": [],
}

PYTORCH_SCRIPT = """
import sys, imgpre_dataset, imgpre_ops, libimgpre, torch

x, _ = imgpre_dataset.ImageDataset("tensorize --preset clip", [("large.jpg", 0)])[0]
results = [x, *imgpre_ops.group_norm(x[None], 3), imgpre_ops.bicubic(x[None], 50, 300)]
sys.stdout.buffer.write(b"".join(result.numpy().tobytes() for result in results))
"""


def output_of(command, release, folder, **env):
    env = {**os.environ, "LD_LIBRARY_PATH": str(release.build), **env}
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def compile_for(release, source, program):
    """The program finds its library through LD_LIBRARY_PATH alone."""
    folders = ["-I", release.root / "include", "-I", OLD.root / "src", "-L", release.build]
    flags = ["-std=c11", "-D_XOPEN_SOURCE=700", "-Wall", "-Werror", "-pthread", *folders]
    libraries = ["-limgpre", "-lcmocka", "-lm"]
    subprocess.run(["cc", *flags, OLD.root / source, *libraries, "-o", program], check=True)
    return [program, *PROGRAMS[source]]


@pytest.mark.parametrize("source", PROGRAMS)
def test_c_programs(source, inputs, tmp_path):
    as_it_was = compile_for(OLD, source, tmp_path / "old")
    expected = output_of(as_it_was, OLD, inputs)
    assert expected
    assert str(NEW.build).encode() in output_of(["ldd", as_it_was[0]], NEW, inputs)
    assert output_of(as_it_was, NEW, inputs) == expected
    assert output_of(compile_for(NEW, source, tmp_path / "new"), NEW, inputs) == expected


@pytest.mark.skipif(not PEERS_PYTHON.exists(), reason="no PyTorch; `make peers` installs it")
def test_the_pytorch_samples(inputs):
    old, new = (
        output_of(
            [PEERS_PYTHON, "-c", PYTORCH_SCRIPT],
            release,
            inputs,
            PYTHONPATH=str(OLD.root / "samples/pytorch"),
            IMGPRE_LIBRARY=str(release.build / "libimgpre.so.1"),
        )
        for release in (OLD, NEW)
    )
    assert old and new == old
