"""The check that includes point only down the layers."""

import subprocess

import pytest

from support import ROOT


def check(folder, name, line):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text(f"#include <sys/stat.h>\n{line}\n")
    command = ["sh", ROOT / ".make/layers.sh", folder]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode != 0, result.stderr.split(" ")[0]


@pytest.mark.parametrize("header", ["ops/op.h", "base/status.h", "imgpre.h"])
def test_its_own_layer_and_those_below_pass(header, tmp_path):
    assert check(tmp_path, "ops/a.c", f'#include "{header}"') == (False, "")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("ops/a.c", '#include "formats/source.h"'),
        ("cli/a.h", '#include "describe/describe.h"'),
        ("base/a.c", "#  include <kernels/dsp.h>"),
        ("kernels/x86/a.c", '#include "../../tensor/copy.h"'),
    ],
)
def test_a_layer_above_fails(name, line, tmp_path):
    assert check(tmp_path, name, line) == (True, f"{name}:2:")


def test_an_unknown_folder_fails(tmp_path):
    assert check(tmp_path, "util/a.c", "") == (True, "util/a.c:1:")
