"""Runs the cmocka unit tests and the kernel checks, which make has built."""

import os
import subprocess

import pytest

from support import BUILD, DATA, ROOT

SOURCES = sorted([*ROOT.glob("tests/unit/*_test.c"), *ROOT.glob("tests/kernel/*_test.c")])


@pytest.mark.parametrize("program", [str(s.relative_to(ROOT).with_suffix("")) for s in SOURCES])
def test_program_passes(program, tmp_path):
    env = os.environ | {"IMGPRE_DATA": str(DATA.resolve())}
    result = subprocess.run(
        [BUILD / program], cwd=tmp_path, env=env, capture_output=True, check=False
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
