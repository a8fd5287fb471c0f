"""What `make setup` installs, on a pretend machine whose PATH holds only stand-ins."""

import shutil
import subprocess

import pytest

from support import ROOT


class Machine:
    """Starts as root, with apt and all that a build needs."""

    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "log"
        self.log.touch()
        for name in ["env", "mktemp", "rm"]:
            (folder / name).symlink_to(shutil.which(name))
        for name in ["cc", "ar", "objcopy", "cmp", "pkg-config"]:
            self.program(name, "")
        self.program("id", "echo 0")
        self.apt_lacks("nothing")

    def program(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def lacks(self, *libraries):
        self.program("pkg-config", f"case $2 in {'|'.join(libraries)}) exit 1;; esac")

    def apt_lacks(self, package):
        cases = f'*{package}*) exit 100;; *--yes*) echo "$*" >> {self.log};;'
        self.program("apt-get", f'case "$*" in {cases} esac')

    def setup(self, *goals, status=0):
        command = ["/bin/sh", ROOT / ".make/setup.sh", *goals]
        env = {"PATH": str(self.folder), "PYTHON": "python3"}
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    def installed(self):
        return set(self.log.read_text().partition("--no-remove")[2].split())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_nothing_happens_if_nothing_is_missing(machine):
    assert machine.setup("demo") == ""
    assert machine.installed() == set()


def test_only_what_is_missing_is_installed(machine):
    machine.lacks("libpng", "libisal", "cmocka")
    machine.setup("demo")
    assert machine.installed() == {"libpng-dev", "libisal-dev"}


def test_a_goal_adds_its_own_packages(machine):
    machine.lacks("cmocka")
    machine.setup("demo", "test")
    python = {"python3-pytest", "python3-numpy", "python3-pil"}
    assert machine.installed() == {"libcmocka-dev", "g++", "tesseract-ocr", *python}


def test_an_optional_library_may_be_unavailable(machine):
    machine.lacks("libpng", "kissfft-float")
    machine.apt_lacks("libkissfft-dev")
    assert "no libkissfft-dev" in machine.setup()
    assert machine.installed() == {"libpng-dev"}


def test_a_required_library_may_not(machine):
    machine.lacks("libpng")
    machine.apt_lacks("libpng-dev")
    machine.setup(status=100)


def test_a_user_goes_through_sudo(machine):
    machine.lacks("zlib")
    machine.program("id", "echo 1000")
    machine.program("sudo", 'echo "as root: $*"; "$@"')
    assert "as root: env DEBIAN_FRONTEND=noninteractive" in machine.setup()
    assert machine.installed() == {"zlib1g-dev"}


@pytest.mark.parametrize(("library", "status"), [("libcjson", 1), ("libisal", 0)])
def test_a_user_without_sudo_is_told_what_to_ask_for(machine, library, status):
    machine.lacks(library)
    machine.program("id", "echo 1000")
    assert f"{library}-dev" in machine.setup(status=status)
    assert machine.installed() == set()
