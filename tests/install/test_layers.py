"""The check that includes point only down the layers, and never go round in a circle."""

import subprocess

import pytest

from support import ROOT


def complaints(folder, files):
    for name, line in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#include <sys/stat.h>\n{line}\n")
    command = ["sh", ROOT / ".make/layers.sh", folder]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode != 0) == bool(result.stderr)
    return result.stderr.splitlines()


def includes(*headers):
    return "\n".join(f'#include "{header}"' for header in headers)


@pytest.mark.parametrize("header", ["steps/a.h", "steps/tone/b.h", "base/status.h", "imgpre.h"])
def test_its_own_layer_and_those_below_pass(header, tmp_path):
    assert complaints(tmp_path, {"steps/a.c": includes(header)}) == []


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("codecs/png/a.c", includes("engine/plan.h")),
        ("batch/a.h", includes("jobs/output/output.h")),
        ("base/a.c", "#  include <io/source.h>"),
    ],
)
def test_a_layer_above_fails(name, line, tmp_path):
    [complaint] = complaints(tmp_path, {name: line})
    assert complaint.startswith(f"{name}:2:") and complaint.endswith("from a layer above")


@pytest.mark.parametrize("header", ["../../tensor/copy.h", "beside.h"])
def test_a_relative_path_cannot_slip_past(header, tmp_path):
    [complaint] = complaints(tmp_path, {"kernels/x86/a.c": includes(header)})
    assert complaint.startswith(f"kernels/x86/a.c:2: name {header} by its whole path")


def test_an_unknown_folder_fails(tmp_path):
    [complaint] = complaints(tmp_path, {"util/a.c": ""})
    assert complaint.startswith("util/a.c:1: not in a layer")


def test_a_circle_through_sources_and_their_headers_fails(tmp_path):
    files = {
        "chain/a.c": includes("chain/a.h", "chain/b.h"),
        "chain/b.c": includes("chain/b.h", "chain/models/c.h"),
        "chain/models/c.h": includes("chain/d.h"),
        "chain/d.c": includes("chain/b.h"),
    }
    assert complaints(tmp_path, files) == [
        "chain/d.c:2: a circle of includes: chain/d -> chain/b -> chain/models/c -> chain/d"
    ]


def test_two_ways_to_one_file_are_no_circle(tmp_path):
    files = {
        "io/a.c": includes("io/b.h", "io/c.h"),
        "io/b.c": includes("io/d.h"),
        "io/c.c": includes("io/d.h", "io/b.h"),
    }
    assert complaints(tmp_path, files) == []


@pytest.mark.parametrize(("layer", "circles"), [("kernels", 0), ("steps", 1)])
def test_only_kernels_keep_their_loops_in_a_header(layer, circles, tmp_path):
    files = {
        f"{layer}/a.c": includes(f"{layer}/a_loops.h"),
        f"{layer}/a_loops.h": includes(f"{layer}/a.h"),
    }
    assert len(complaints(tmp_path, files)) == circles
