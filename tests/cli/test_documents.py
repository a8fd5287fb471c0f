"""Every example in the README, the manual and --help runs, and generated text is up to date."""

import os
import re
import shutil
import subprocess
import tarfile

import numpy as np
import pytest

from annotation_files import write_coco
from paged_files import paged
from scenes import scene
from support import BUILD, ROOT, noise, run

SAMPLES = ROOT / "samples/images"


def manual_examples(page):
    """By subsection: the lines after a "$ " prompt, with their continuations."""
    text = page.read_text()
    for escape, plain in [("\\-", "-"), ("\\(aq", "'"), ("\\&", ""), ("\\e", "\\")]:
        text = text.replace(escape, plain)
    for section in re.split(r"^\.S[hs] ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        if lines := re.findall(r"^\$ (.*)", section, re.MULTILINE):
            yield pytest.param(lines, id=f"{page.name}: {section.splitlines()[0]}")


def readme_examples():
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL):
        if lines := [line for line in block.replace("\\\n", "").splitlines() if "imgpre " in line]:
            yield pytest.param(lines, id="README.md")


EXAMPLES = [
    *(example for page in sorted(ROOT.glob("man/*.[157]")) for example in manual_examples(page)),
    *readme_examples(),
]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """The files that examples speak of."""
    folder = tmp_path_factory.mktemp("examples") / "files"
    shutil.copytree(SAMPLES, folder)
    shutil.copy(folder / "photos/day/1.jpg", folder / "photo.jpg")
    shutil.copy(folder / "scans/1.png", folder / "page.png")
    for name in ["train", "val", "crawl"]:
        shutil.copytree(folder / "photos", folder / name)
    names = [str(path.relative_to(folder / "photos")) for path in folder.glob("photos/*/*.jpg")]
    write_coco(folder / "train.json", dict.fromkeys(names, [{"bbox": [9, 9, 30, 20]}]), size=(0, 0))
    with tarfile.open(folder / "photos.tar", "w") as archive:
        archive.add(folder / "photos", "")
    shutil.make_archive(folder / "photos", "zip", folder / "photos")
    (folder / "preprocessor_config.json").write_text(
        '{"image_processor_type": "CLIPImageProcessor"}'
    )
    (folder / "scene.tif").write_bytes(scene(noise(300, 280, 13, np.uint16) // 8, no_data=0))
    (folder / "document.tif").write_bytes(paged([noise(80, 60, 1)] * 3))
    np.save(folder / "x.npy", np.random.default_rng(0).random((2, 4, 32, 32), np.float32))
    run(
        "tensorize",
        "--preset",
        "imagenet",
        "--labels",
        "dirs",
        "photos",
        "-o",
        "val.npy",
        cwd=folder,
    )
    return folder


def run_lines(lines, stage, folder):
    shutil.copytree(stage, folder / "files")
    env = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": folder / "files", "env": env, "stdin": subprocess.DEVNULL, "check": False}
    for line in lines:
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line], capture_output=True, **options
        )
        may_find_something = re.search(r"imgpre (check|compare)", line)
        assert result.returncode in ((0, 3) if may_find_something else (0,)), (line, result.stderr)
    shutil.rmtree(folder / "files")


@pytest.mark.parametrize("lines", EXAMPLES)
def test_examples_run(lines, stage, tmp_path):
    run_lines(lines, stage, tmp_path)


def help_examples(*topic):
    text = run(*topic, "--help").stdout.decode()
    return re.findall(r"^  (\S.*)", text.split("\nExamples:\n")[1].split("\n\n")[0], re.MULTILINE)


def test_the_overviews_examples_run(stage, tmp_path):
    assert len(help_examples()) > 1
    run_lines(help_examples(), stage, tmp_path)


def commands():
    listings = run("--help").stdout + run("help", "steps").stdout
    found = re.findall(r"^  ([a-z-]+)  +(.*)", listings.decode(), re.MULTILINE)
    assert {"resize", "tensorize", "merge"} <= dict(found).keys()
    return dict(found)


def test_each_commands_help_has_the_examples_that_the_manual_has():
    in_manual = {example.id: example.values[0] for example in EXAMPLES}
    for command in commands():
        assert help_examples(command) == in_manual[f"imgpre.1: {command}"]


def test_each_commands_help_starts_with_one_plain_line():
    for command, summary in commands().items():
        assert run("help", command).stdout.decode().startswith(f"{command}: {summary}\n\n")


def test_the_overview_names_every_command_within_two_screens():
    overview = run("--help", env={"COLUMNS": "80"}).stdout.decode()
    assert len(overview.splitlines()) <= 2 * 24
    assert max(map(len, overview.splitlines())) <= 80
    assert commands().keys() <= set(re.findall(r"[a-z-]+", overview))


def test_the_manual_follows_the_tables():
    assert (BUILD / "imgpre.1").read_text() == (ROOT / "man/imgpre.1").read_text(), "make manual"


COMPLETIONS = [
    ("res", {"resize", "resize-bicubic"}),
    ("resize --sh", {"--short", "--shuffle"}),
    ("resize --short 3 + gau", {"gauss"}),
    ("resize --short 3 + gauss --si", {"--sigma"}),
    ("gray + tensorize --preset im", {"imagenet", "imagenet-v2"}),
    ("gray --alpha bl", {"black"}),
    ("gray --format we", {"webp"}),
    ("gray -f av", {"avif"}),
    ("gray + tensorize -f sa", {"safetensors"}),
    ("lut --colormap tu", {"turbo"}),
    ("tensorize --labels di", {"dirs"}),
    ("help op", {"options"}),
]


def complete_in_bash(line):
    script = f"""source {BUILD}/completions/imgpre.bash; COMP_WORDS=(imgpre {line})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _imgpre; printf '%s\\n' "${{COMPREPLY[@]}}" """
    return ["bash", "-c", script]


def complete_in_fish(line):
    script = f"source {BUILD}/completions/imgpre.fish; complete -C 'imgpre {line}'"
    return ["fish", "--no-config", "-c", script]


def complete_in_zsh(line):
    """zsh completes only on a terminal. Inserting every match puts them on the command line."""
    setup = (
        f"autoload compinit; compinit -D -u; functions[_ours]=$(<{BUILD}/completions/imgpre.zsh); "
        "compdef _ours imgpre; _all() { _main_complete; compstate[insert]=all }; "
        "zle -C all complete-word _all; bindkey '^I' all; "
        f"imgpre() {{ print -l -- $@[{len(line.split())},-1] > matches; exit }}"
    )
    script = 'zmodload zsh/zpty; zpty z zsh -fi; zpty -w z "$1"; zpty -w z "$2"; zpty -r z >&2'
    return ["zsh", "-fc", f"{script}; cat matches", "zsh", setup, f"imgpre {line}\t"]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize(("line", "expected"), COMPLETIONS)
def test_completions(complete, line, expected, tmp_path):
    command = complete(line)
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    env = {**os.environ, "HOME": str(tmp_path)}
    result = subprocess.run(
        command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True, timeout=60, check=True
    )
    assert {match.split("\t")[0] for match in result.stdout.splitlines()} == expected
