"""Importing the package, finding its library, and its public names."""

import inspect
import os
import subprocess
import sys

import imgpre
from support import ROOT, run

UNTOLD_BASES = {"Named", "Warning", "Exception", "BaseException", "object"}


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


def call_of(name, function):
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"{name}{inspect.Signature(bare)}"


def public_names():
    """Each class with its public bases, and then what it adds to them."""
    for name in imgpre.__all__:
        kind = getattr(imgpre, name)
        is_made_by_users = name in ("Chain", "Loader", "Processor")
        bases = [base.__name__ for base in kind.__mro__[1:] if base.__name__ not in UNTOLD_BASES]
        yield call_of(name, kind) if is_made_by_users else " ".join([f"{name}:", *bases])
        for member in sorted({*vars(kind), *inspect.get_annotations(kind)}):
            value = vars(kind).get(member)
            if member == "__call__" or not member.startswith("_"):
                whole = f"{name}.{member}"
                yield call_of(whole, value) if inspect.isfunction(value) else whole


def test_the_public_names_stay():
    assert list(public_names()) == (ROOT / "tests/frozen/python.txt").read_text().splitlines()
