"""Importing the package, and finding its library."""

import os
import subprocess
import sys

import imgpre
from support import run


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)


def test_the_version_is_the_command_s():
    assert imgpre.__version__ in run("--version").stdout.decode().split()


def test_only_numpy_is_imported():
    modules = python("import imgpre, sys; print(*sys.modules)").stdout.split()
    assert "imgpre" in modules
    assert not {"PIL", "torch", "jax"} & set(modules)


def test_a_missing_library_is_named(tmp_path):
    result = python("import imgpre", IMGPRE_LIBRARY=str(tmp_path / "gone.so"))
    assert f"ImportError: imgpre cannot load its library, {tmp_path}/gone.so" in result.stderr
