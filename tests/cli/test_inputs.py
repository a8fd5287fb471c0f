"""Which items a run takes, in what order and under what names."""

import os

import pytest

from draw_models import rank
from support import assert_same, read_json_lines, run
from trees import load, make_classes, save, visible


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(*args, **options):
    run("tensorize", *args, "-o", "x.npy", **options)
    return [line["name"] for line in read_json_lines("x.npy.jsonl")]


def test_a_walk_is_in_bytewise_order_of_whole_paths(tmp_path):
    expected = ["B.PNG", "a-b/x.png", "a.png", "a/b/c.JpEg", "a/z.png", "a0.png", "é.png"]
    for name in [*reversed(expected), ".hidden.png", ".cache/a.png", "__MACOSX/a.png"]:
        save(tmp_path / "in" / name)
    for name in ["notes.txt", "a/tensor.npy"]:
        (tmp_path / "in" / name).write_text("no image")
    os.mkfifo("in/pipe.png")

    assert names("in") == names("in/") == expected
    assert "passed over 3 other files" in run("gray", "in", "-o", "out/").stderr


def test_links_are_followed_without_looping(tmp_path):
    save(tmp_path / "elsewhere" / "b.png")
    save(tmp_path / "in" / "a.png")
    os.symlink("../elsewhere", "in/linked")
    os.symlink(".", "in/loop")
    assert names("in") == ["a.png", "linked/b.png"]
    assert "in/loop: warning: this link loops" in run("gray", "in", "-o", "out/").stderr

    os.symlink("self.png", "in/self.png")
    os.symlink("gone.png", "in/dangling.png")
    messages = run("gray", "in", "-o", "out/", status=3).stderr
    assert "imgpre: self.png: Too many levels of symbolic links" in messages
    assert "imgpre: dangling.png: No such file" in messages


def test_a_walk_never_enters_the_output(tmp_path):
    save(tmp_path / "in" / "a.png")
    for _ in range(2):
        run("gray", "in", "-o", "in/out/")
    assert visible(tmp_path / "in") == ["a.png", "out/a.png"]


def test_finding_no_image_is_an_error(tmp_path):
    (tmp_path / "in").mkdir()
    assert "found no images" in run("gray", "in", "-o", "out/", status=1).stderr
    assert "imgpre: nothing.png: No such file" in run("gray", "nothing.png", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_names_of_arguments_and_list_lines(tmp_path):
    make_classes(tmp_path / "in", 2)
    absolute = str(tmp_path / "in/cat/00.png")
    listed = ["./in/dog/01.png", absolute]

    assert names("in/dog/01.png", "in/cat") == ["01.png", "00.png"]
    assert names("-T", "-", stdin="\n".join(listed).encode()) == ["in/dog/01.png", absolute[1:]]
    rooted = names("-0T", "-", "--root", "in", stdin="\0".join(listed).encode())
    assert rooted == ["dog/01.png", "cat/00.png"]
    assert names("in/cat", "in/dog/01.png", "--root", tmp_path) == [
        "in/cat/00.png",
        "in/dog/01.png",
    ]
    os.symlink("in", "alias")
    assert names("in/cat", "--root", "alias") == ["cat/00.png"]


def test_a_name_may_not_lead_out_of_the_output_folder(tmp_path):
    make_classes(tmp_path / "in", 2)
    result = run("gray", "in/cat", "in/dog", "--root", "in/cat", "-o", "deep/out/", status=3)
    assert "../dog/01.png: its name would lead out" in result.stderr
    assert visible(tmp_path / "deep") == ["out/00.png"]


def test_standard_input_and_a_pipe_by_name(tmp_path):
    pixels = save(tmp_path / "a.png")
    data = (tmp_path / "a.png").read_bytes()
    for args in [[], ["-"], ["/dev/stdin"]]:
        assert_same(load(run("convert", *args, stdin=data).stdout), pixels)
    assert "stdin: the file is empty" in run("convert", status=1).stderr


@pytest.mark.parametrize("seed", [0, 7])
def test_sample_and_shuffle_rank_by_a_hash_of_seed_and_name(seed, tmp_path):
    everything = list(make_classes(tmp_path / "in", 20))
    ranked = sorted(everything, key=lambda name: rank(seed, name))

    assert names("in", "--seed", seed, "--shuffle") == ranked
    assert names("in", "--seed", seed, "--sample", 5) == sorted(ranked[:5])
    assert names("in", "--seed", seed, "--sample", 5, "--shuffle") == ranked[:5]
    assert names("in", "--sample", 99) == everything


ODD_NAMES = [
    b"two words",
    b"line\nbreak",
    b"-dash",
    b"100%s%n",
    b"quo\"te'",
    b"back\\slash",
    b"latin\xe9",
    b"red\x1b[31m",
    "c1\u009b31m \u202egnp".encode(),
]


@pytest.mark.parametrize("stem", ODD_NAMES)
def test_any_name_works_and_stays_text(stem, tmp_path):
    good, bad = os.fsdecode(stem + b".png"), os.fsdecode(stem + b"-bad.png")
    pixels = save(tmp_path / "in" / good)
    (tmp_path / "in" / bad).write_bytes(b"")

    result = run("convert", "-v", "in", "-o", "out/", "--manifest", "m.jsonl", status=3)
    assert_same(load(tmp_path / "out" / good), pixels)
    plan = run("convert", "-n", "in", "-o", "out/").stdout.decode()
    assert len(plan.splitlines()) == 3
    assert all(line.isprintable() for line in (result.stderr + plan).split("\n"))

    line = next(line for line in read_json_lines("m.jsonl") if line["status"] == "ok")
    exact = bytes.fromhex(line["name_hex"]) if "name_hex" in line else line["name"].encode()
    assert exact == stem + b".png"


@pytest.mark.parametrize("jobs", [1, 3])
def test_many_folders_and_links_to_them_are_all_listed(jobs, tmp_path):
    expected = []
    for number in range(70):
        top = "elsewhere" if number % 5 == 0 else "in"
        for name in [f"{number:02}/a.png", f"{number:02}/deep/b.png"][: 1 + number % 2]:
            save(tmp_path / top / name)
            expected.append(name)
    for folder in (tmp_path / "elsewhere").iterdir():
        (tmp_path / "in" / folder.name).symlink_to(folder)
    assert names("in", "-j", jobs) == expected
