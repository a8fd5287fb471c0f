"""The commands of release 1.0 give what they gave, and its files still serve."""

import re
import subprocess

import pytest

from release.cases import COMMANDS, CORRECTIONS, FAILURES, REPORTS, STEPS, STORED
from release.releases import NEW, OLD, assert_files_kept, assert_kept

CASES = [
    *((f"imgpre {step} kinds/ -f npy -o out/", 0) for step in STEPS),
    *((script, 0) for script in COMMANDS + STORED),
    *((line, status) for status, lines in FAILURES.items() for line in lines.strip().splitlines()),
]


@pytest.mark.parametrize(("script", "status"), CASES)
def test_the_results_are_kept(script, status, inputs, tmp_path):
    old, old_files = OLD.run(script, inputs, tmp_path / "old")
    assert old.returncode == status, f"the case is wrong: {old.stderr}"
    new, new_files = NEW.run(script, inputs, tmp_path / "new")
    assert new.returncode == status, new.stderr
    assert_kept(old.stdout, new.stdout, "stdout")
    assert_files_kept(old_files, new_files)


@pytest.mark.parametrize("script", REPORTS)
def test_reports_keep_their_words_in_order(script, inputs, tmp_path):
    old, _ = OLD.run(script, inputs, tmp_path / "old")
    new, _ = NEW.run(script, inputs, tmp_path / "new")
    assert (old.returncode, new.returncode) == (0, 0) and old.stdout
    unread = iter(new.stdout.split())
    assert all(word in unread for word in old.stdout.split()), new.stdout.decode()


@pytest.mark.parametrize(("script", "before", "now"), CORRECTIONS)
def test_corrections(script, before, now, inputs, tmp_path):
    old, _ = OLD.run(script, inputs, tmp_path / "old")
    new, _ = NEW.run(script, inputs, tmp_path / "new")
    assert (old.stdout.decode().strip(), new.stdout.decode().strip()) == (before, now)


def old_help(*command):
    return subprocess.check_output([OLD.build / "imgpre", *command, "--help"], text=True)


def options_in(text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def test_every_command_and_option_has_a_case():
    steps = [step.split() for script, _ in CASES for step in re.split(r"imgpre | \+ ", script)]
    commands = re.findall(r"^  ([a-z-]{3,})  ", old_help().split("Inputs:")[0], re.MULTILINE)
    assert len(commands) == 32
    common = options_in(old_help())
    assert common - set().union(*steps) == {"--help", "--version"}
    for command in commands:
        typed = set().union(*(words for words in steps if words[:1] == [command]))
        assert typed and options_in(old_help(command)) - common <= typed, command
