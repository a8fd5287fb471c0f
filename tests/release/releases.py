"""The two releases, and what it means for their results to be the same."""

import io
import json
import os
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, ROOT


@dataclass
class Release:
    root: Path
    build: Path

    def run(self, script, inputs, folder):
        """Runs a shell script beside links to the inputs. Gives its result and the files it made.

        There `imgpre` is this release, and `v1` is always 1.0.
        """
        folder.mkdir()
        for path in inputs.iterdir():
            (folder / path.name).symlink_to(path)
        result = subprocess.run(
            ["sh", "-ec", f'v1() {{ "$V1" "$@"; }}\n{script}'],
            cwd=folder,
            env={"PATH": f"{self.build}:{os.environ['PATH']}", "V1": str(OLD.build / "imgpre")},
            input=b"",
            capture_output=True,
            timeout=300,
            check=False,
        )
        made = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        return result, {
            str(path.relative_to(folder)): path.read_bytes()
            for path in made
            if not path.is_symlink()
        }


OLD = Release(Path(os.environ["IMGPRE_RELEASE"]), Path(os.environ["IMGPRE_RELEASE"], "build"))
NEW = Release(ROOT, BUILD)

# Their values are sentences for people, which may be reworded.
PROSE_KEYS = {"error", "detail"}


def assert_json_kept(old, new, place):
    """Objects may gain keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place} has lost {key}"
            if key in PROSE_KEYS:
                assert type(new[key]) is type(value), f"{place}: {key}"
            else:
                assert_json_kept(value, new[key], f"{place}: {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_json_kept(*pair, f"{place}[{index}]")
    else:
        assert (type(new), new) == (type(old), old), place


def json_values(data):
    try:
        return [json.loads(data)]
    except json.JSONDecodeError:
        return [json.loads(line) for line in data.splitlines()]


def tar_members(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def assert_kept(old, new, place):
    """The same bytes, but for new keys in JSON, also inside a tar."""
    if old == new:
        return
    if old[257:262] == b"ustar":
        old, new = tar_members(old), tar_members(new)
        assert list(new) == list(old), place
        for name in old:
            assert_kept(old[name], new[name], f"{place}/{name}")
    elif old[:1] in (b"{", b"["):
        assert_json_kept(json_values(old), json_values(new), place)
    else:
        assert new == old, place


def assert_files_kept(old, new):
    """Only hidden files may be new, since a glob would take any other."""
    hidden = {name for name in new.keys() - old.keys() if Path(name).name.startswith(".")}
    assert sorted(new.keys() - hidden) == sorted(old)
    for name in old:
        assert_kept(old[name], new[name], name)
