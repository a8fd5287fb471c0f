"""What users depend on from release to release: names, and the outputs that they have stored."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from support import BUILD, ROOT, assert_same, read_json_lines, run
from trees import load, snapshot

FROZEN = ROOT / "tests/frozen"
NAMES = ["cat/a.png", "cat/b.png", "dog/c.png"]

# How each stored tensor was made from photos/, which also holds the empty file dog/bad.png.
TENSORS = {
    "f32.npy": "--mean 0.5 --std 0.25",
    "bf16.safetensors": "--dtype bf16 --order bgr",
    "u8.raw": "--dtype u8 --layout nhwc",
}


def options_in_help(topic):
    """Each option as "--name", with "-x" for its letter and "--name=a" for each choice."""
    text = run("help", topic).stdout.decode()
    found = set()
    for letter, name, value in re.findall(r"^  (?:(-\w), )?(--[\w-]+)(?: (\S+))?", text, re.M):
        choices = value.split("|") if re.fullmatch(r"[a-z\d|-]+", value) else []
        found |= {name, letter, *(f"{name}={choice}" for choice in choices)}
    return found - {""}


OPTIONS = [
    pytest.param(line, id=f"{path.stem}: {line.split(':')[0]}")
    for path in sorted(FROZEN.glob("options*.txt"))
    for line in path.read_text().splitlines()
]


@pytest.mark.parametrize("line", OPTIONS)
def test_no_command_option_or_choice_goes_away(line):
    command, options = line.split(":")
    assert set(options.split()) <= options_in_help(
        command.removeprefix("imgpre").strip() or "options"
    )


def test_the_exported_symbols():
    listing = ["nm", "--defined-only", "--dynamic", "--format=just-symbols", BUILD / "libimgpre.so"]
    symbols = subprocess.run(listing, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    ours = [symbol for symbol in symbols if not symbol.startswith("__")]
    assert sorted(ours) == sorted((FROZEN / "symbols.txt").read_text().split())


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(FROZEN / "v1", tmp_path / "v1")
    monkeypatch.chdir(tmp_path / "v1")
    return tmp_path / "v1"


def photos():
    return np.stack([load(f"photos/{name}") for name in NAMES])


@pytest.mark.parametrize("tensor", TENSORS)
def test_a_stored_tensor_gives_its_images_back(tensor, stored):
    run("untensorize", tensor, "-o", "back/")
    assert_same(np.stack([load(f"back/{name}") for name in NAMES]), photos())
    assert b"tensorize" in run("info", tensor).stdout


@pytest.mark.parametrize("tensor", TENSORS)
def test_a_stored_tensor_counts_as_complete_and_no_key_has_gone(tensor, stored):
    command = ["tensorize", "--labels", "dirs", *TENSORS[tensor].split(), "photos", "-o"]
    assert "0 done, 3 skipped" in run(*command, tensor, "--resume", status=3).stderr

    run(*command, f"new/{tensor}", "--classes", f"{tensor}.json", status=3)
    old, new = (json.loads((stored / f"{at}{tensor}.json").read_text()) for at in ["", "new/"])
    assert old.items() <= new.items()
    old, new = (read_json_lines(f"{at}{tensor}.jsonl") for at in ["", "new/"])
    assert all(a.keys() <= b.keys() for a, b in zip(old, new, strict=True))


def test_stored_parts_merge(stored):
    run("merge", *sorted(stored.glob("parts/x.part-*[0-9].npy")), "-o", "x.npy")
    assert_same(np.load("x.npy"), photos().transpose(0, 3, 1, 2))
    assert np.load("x.labels.npy").tolist() == [0, 0, 1]


def test_stored_shards_unpack_and_keep_their_labels(stored):
    shards = sorted(stored.glob("shards/*.tar"))
    run("unpack", *shards, "-o", "back/")
    assert snapshot(stored / "back") == {n: (stored / "photos" / n).read_bytes() for n in NAMES}
    run("tensorize", "--labels", "dirs", "--classes", "shards/s.index.json", *shards, "-o", "x.npy")
    assert np.load("x.labels.npy").tolist() == [0, 0, 1]


def test_a_stored_folder_resumes(stored):
    result = run("flip", "--vertical", "photos", "-o", "flipped/", "--resume", status=3)
    assert "0 done, 3 skipped" in result.stderr
    assert_same(np.stack([load(f"flipped/{name}") for name in NAMES]), photos()[:, ::-1])
