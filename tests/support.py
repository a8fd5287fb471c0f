"""What the command-line and parity tests share."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("IMGPRE_BUILD", ROOT / "build"))
IMGPRE = BUILD / "imgpre"
DATA = Path(os.environ.get("IMGPRE_DATA", ROOT.parent / "shared" / "data"))
IS_SANITIZED = "IMGPRE_SANITIZED" in os.environ

DTYPES = [np.uint8, np.uint16, np.float32]


def data_folder(name):
    """A folder of the optional test data; skips the test if it is not there."""
    if not (DATA / name).is_dir():
        pytest.skip(f"no {name}/ in IMGPRE_DATA")
    return DATA / name


def run(*args, status=0, stdin=b"", env=None, **options):
    """Runs imgpre and checks its exit status. stdout stays bytes; stderr becomes text."""
    result = subprocess.run(
        [IMGPRE, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)],
        input=stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=300,
        check=False,
        **options,
    )
    result.stderr = result.stderr.decode()
    assert status is None or result.returncode == status, (result.returncode, result.stderr)
    return result


def peak_megabytes(*command):
    """Runs a command that prints nothing, and gives its peak resident memory."""
    launcher = [BUILD / "tests/tools/peak_memory", *map(str, command)]
    return int(subprocess.run(launcher, stdout=subprocess.PIPE, check=True).stdout) / 1024


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def apply(chain, image, *more, env=None):
    """The result of a chain such as "gauss -s 2 + flip --vertical". Gray comes back as HxW.

    The last of two or four channels is alpha, which an array does not say of itself.
    """
    if image.ndim == 3 and image.shape[2] in (2, 4):
        chain = f"convert --channels {image.shape[2]} + {chain}"
    result = run(*chain.split(), *more, "-f", "npy", stdin=npy_bytes(image), env=env)
    return np.load(io.BytesIO(result.stdout))


def decode(path, *more):
    """The pixels that imgpre reads from a file. Gray comes back as HxW."""
    return np.load(io.BytesIO(run("convert", path, *more, "-f", "npy").stdout))


def white(dtype):
    return 1.0 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max


def noise(width, height, channels=3, dtype=np.uint8, seed=0):
    """Seeded noise over the type's whole range; HxW for one channel."""
    rng = np.random.default_rng([seed, width, height, channels])
    shape = (height, width) if channels == 1 else (height, width, channels)
    if np.dtype(dtype).kind == "f":
        return rng.random(shape, dtype=np.float32)
    return rng.integers(0, white(dtype), shape, dtype=dtype, endpoint=True)


def assert_same(actual, expected, tolerance=0):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(
        actual.astype(np.float64), expected.astype(np.float64), rtol=0, atol=tolerance
    )


def assert_independent_of_cutting(chain, image, *more):
    """The same bits for any CPU, strip height and thread count, and under a later crop."""
    whole = apply(chain, image, *more, "-j", 1)
    for jobs, env in [
        (1, {"IMGPRE_CPU": "c"}),
        (1, {"IMGPRE_STRIP_ROWS": "1"}),
        (3, {"IMGPRE_STRIP_ROWS": "5"}),
    ]:
        assert_same(apply(chain, image, *more, "-j", jobs, env=env), whole)

    height, width = whole.shape[:2]
    x, y, w, h = width // 3, height // 2, (width + 1) // 2, (height + 3) // 4
    cropped = apply(f"{chain} + crop --box {x},{y},{w},{h}", image, *more)
    assert_same(cropped, whole[y : y + h, x : x + w])


def read_json_lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]
