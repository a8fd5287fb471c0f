"""Files that share an image's stem are found with it, fail with it and are written with it."""

import json
import subprocess
import tarfile
import zipfile

import pytest

from support import IMGPRE, noise, read_json_lines, run
from trees import make_classes, make_tar, read_tar, save, snapshot, visible

FLIP = ["flip", "--vertical"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def files(tmp_path):
    """A tree of images, each with a .txt and a .json."""
    for i, name in enumerate(make_classes(tmp_path / "in")):
        path = tmp_path / "in" / name
        path.with_suffix(".txt").write_bytes(b"\xff\0caption\r\n" * i)
        path.with_suffix(".json").write_text(f'{{ "name": "theirs",  "n": {i} }}')
    return snapshot(tmp_path / "in")


def others(files, endings=(".txt", ".json")):
    return {name: data for name, data in files.items() if name.endswith(endings)}


def scattered(files):
    """All captions, then the images, then the JSON backwards."""
    images = {name: data for name, data in files.items() if name.endswith(".png")}
    return others(files, ".txt") | images | dict(reversed(others(files, ".json").items()))


def make_input(kind, files, folder):
    """The words and the standard input that give `files`."""
    if kind == "folder":
        return ["in"], b""
    if kind == "glob":
        return ["--root", "in", *(f"in/{name}" for name in files)], b""
    if kind == "list":
        return ["--root", "in", "-T", "-"], "".join(f"in/{name}\n" for name in files).encode()
    if kind == "stream":
        return [], make_tar(files, "gz")
    if kind == "zip":
        with zipfile.ZipFile(folder / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in scattered(files).items():
                archive.writestr(name, data)
        return ["in.zip"], b""
    members = scattered(files) if "scattered" in kind else files
    (folder / "in.tar").write_bytes(make_tar(members, "gz" if "gz" in kind else ""))
    return ["in.tar"], b""


TARS = ["tar", "scattered tar", "gz", "scattered gz", "stream"]
INPUTS = ["folder", "glob", "list", "zip", *TARS]


@pytest.mark.parametrize("kind", INPUTS)
def test_into_a_folder(kind, files, tmp_path):
    words, stdin = make_input(kind, files, tmp_path)
    result = run(*FLIP, "--with", "txt,json", *words, "-o", "out/", "-j", 3, stdin=stdin)
    assert "warning" not in result.stderr
    assert visible(tmp_path / "out") == list(files)
    assert others({name: (tmp_path / "out" / name).read_bytes() for name in files}) == others(files)


@pytest.mark.parametrize("kind", INPUTS)
def test_a_missing_companion_fails_its_item_whole(kind, files, tmp_path):
    del files["dog/03.json"]
    (tmp_path / "in/dog/03.json").unlink()
    words, stdin = make_input(kind, files, tmp_path)
    result = run(*FLIP, "--with", "txt,json", *words, "-o", "out/", stdin=stdin, status=3)
    assert "dog/03.png: its companion 03.json: it is missing" in result.stderr
    assert visible(tmp_path / "out") == [name for name in files if "03" not in name]


def test_a_damaged_image_leaves_no_companion(files, tmp_path):
    (tmp_path / "in/dog/03.png").write_bytes(files["dog/03.png"][:-40])
    run(*FLIP, "--with", "txt,json", "in", "-o", "out/", status=3)
    assert visible(tmp_path / "out") == [name for name in files if "03" not in name]


def test_a_damaged_companion_fails_its_item(files, tmp_path):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    path = tmp_path / "in.zip"
    path.write_bytes(path.read_bytes().replace(b'"n": 3', b'"n": 9'))
    result = run(*FLIP, "--with", "txt,json", "in.zip", "-o", "out/", status=3)
    assert "dog/01.png: its companion 01.json" in result.stderr
    assert visible(tmp_path / "out") == [name for name in files if "01" not in name]


@pytest.mark.parametrize("kind", TARS)
def test_the_members_of_a_tar_travel_by_default(kind, files, tmp_path):
    words, stdin = make_input(kind, files, tmp_path)
    assert others(read_tar(run(*FLIP, *words, "--tar", stdin=stdin).stdout)) == others(files)

    only = run(*FLIP, *words, "--tar", "--with", "txt", stdin=stdin)
    assert others(read_tar(only.stdout)) == others(files, ".txt")
    assert "passed over 6 other files" in only.stderr
    assert not others(read_tar(run(*FLIP, *words, "--tar", "--with", "none", stdin=stdin).stdout))


def test_our_own_tar_is_read_back_with_its_companions(files):
    first = run(*FLIP, "--with", "txt,json", "in", "--tar").stdout
    second = read_tar(run(*FLIP, "--tar", stdin=first).stdout)
    assert (sorted(second), others(second)) == (list(files), others(files))


def test_without_the_option_the_warning_names_it(files, tmp_path):
    assert "--with" in run(*FLIP, "in", "-o", "out/").stderr
    assert len(visible(tmp_path / "out")) == 6
    assert "--with" not in run("stats", "in").stderr


@pytest.mark.parametrize("as_stream", [False, True])
def test_through_shards_and_back(as_stream, files, tmp_path):
    run("pack", "--with", "txt,json", "--labels", "dirs", "in", "-o", "a/")
    (first,) = (tmp_path / "a").glob("*.tar")
    members = read_tar(first.read_bytes())
    key = next(iter(members)).split(".")[0]
    assert members[f"{key}.json"] == files["cat/00.json"]
    assert json.loads(members[f"{key}.imgpre.json"])["name"] == "cat/00.png"

    run("pack", "-" if as_stream else first, "-o", "b/", stdin=first.read_bytes())
    run("unpack", *(tmp_path / "b").glob("*.tar"), "-o", "out/")
    assert visible(tmp_path / "out") == list(files)
    assert all((tmp_path / "out" / name).read_bytes() == data for name, data in files.items())


@pytest.mark.parametrize("as_stream", [False, True])
def test_a_foreign_sample_stays_whole(as_stream, files, tmp_path):
    sample = {"png": files["cat/00.png"], "cls": b"7", "json": b'{"a":1}', "emb.npy": b"\x93NUM"}
    shard = make_tar({f"{key}.{end}": data for key in "01" for end, data in sample.items()})
    (tmp_path / "in.tar").write_bytes(shard)
    run("pack", "-" if as_stream else "in.tar", "-o", "out/", stdin=shard)

    (packed,) = (tmp_path / "out").glob("*.tar")
    members = [
        (name.split(".", 1)[1], data) for name, data in read_tar(packed.read_bytes()).items()
    ]
    assert sorted(pair for pair in members if pair[0] != "imgpre.json") == sorted(
        [*sample.items()] * 2
    )


def test_a_label_may_follow_its_image_in_a_stream(files, tmp_path):
    shard = make_tar({"0.png": files["cat/00.png"], "0.cls": b"7"})
    run("stats", "--labels", "dirs", "--manifest", "m.jsonl", stdin=shard)
    assert read_json_lines(tmp_path / "m.jsonl")[0]["label"] == 7


@pytest.mark.parametrize("as_stream", [False, True])
def test_dots_in_names(as_stream, files, tmp_path):
    image = files["cat/00.png"]
    members = {"a.png": image, "a.en.txt": b"a", "a.1.txt": b"1", "a.1.png": image}
    members = {"v.1.txt": b"1", "v.1.png": image, "v.2.png": image, "v.2.txt": b"2"} | (
        {} if as_stream else members
    )
    (tmp_path / "in.tar").write_bytes(make_tar(members))
    source = "-" if as_stream else "in.tar"
    run("unpack", source, "-o", "out/", stdin=make_tar(members))
    assert {name: (tmp_path / "out" / name).read_bytes() for name in members} == members


def test_joined_shards_with_the_same_keys_keep_their_own_captions(files, tmp_path):
    shards = [make_tar({"0.png": files["cat/00.png"], "0.txt": text}) for text in [b"a", b"b"]]
    (tmp_path / "in.tar").write_bytes(b"".join(shards))
    run("pack", "in.tar", "-o", "out/")
    (packed,) = (tmp_path / "out").glob("*.tar")
    assert list(others(read_tar(packed.read_bytes()), ".txt").values()) == [b"a", b"b"]


def test_an_image_may_be_a_companion(tmp_path):
    save(tmp_path / "in/A.JPG")
    save(tmp_path / "in/A.depth.png", seed=1)
    (tmp_path / "in/A.TXT").write_text("caption")
    run("pack", "--with", ".txt, depth.png", "in", "-o", "shards/")
    run("unpack", *(tmp_path / "shards").glob("*.tar"), "-o", "out/")
    assert visible(tmp_path / "out") == ["A.JPG", "A.depth.png", "A.txt"]
    assert (tmp_path / "out/A.depth.png").read_bytes() == (tmp_path / "in/A.depth.png").read_bytes()


@pytest.mark.parametrize("output", [["-o", "out/"], ["--tar"], ["+", "pack", "-o", "out/"]])
def test_a_companion_never_takes_the_images_place(output, tmp_path):
    save(tmp_path / "in/a.jpg")
    save(tmp_path / "in/a.png")
    result = run(*FLIP, "--with", "png", "-f", "png", "in", *output, status=1)
    assert "would have the image's own name" in result.stderr


def test_each_tile_has_the_caption(files, tmp_path):
    run("tile", "--size", 9, "--with", "txt", "in/dog/01.png", "-o", "out/")
    assert visible(tmp_path / "out") == [f"01_x{x}_y0.{e}" for x in (0, 3) for e in ("png", "txt")]
    assert (tmp_path / "out/01_x3_y0.txt").read_bytes() == files["dog/01.txt"]


def test_resume_restores_a_lost_companion(files, tmp_path):
    command = [*FLIP, "--with", "txt,json", "in", "-o", "out/", "--resume"]
    run(*command)
    (tmp_path / "out/dog/01.txt").unlink()
    assert "5 skipped" in run(*command).stderr
    assert visible(tmp_path / "out") == list(files)


def test_check_finds_a_missing_companion(files, tmp_path):
    (tmp_path / "in/dog/03.txt").unlink()
    report = json.loads(
        run("check", "--with", "txt", "--min-side", 1, "--json", "in", status=3).stdout
    )
    assert [(found["name"], found["kind"]) for found in report["findings"]] == [
        ("dog/03.png", "bad-companion")
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("flip --vertical --with txt,,json -o out/", "'' is none"),
        ("flip --vertical --with ../x -o out/", "is none"),
        ("flip --vertical --with txt --in-place", "--with"),
        ("tensorize --with txt -o x.npy", "--with"),
    ],
)
def test_wrong_uses(words, message, files):
    assert message in run(*words.split(), "in", status=2).stderr


def test_a_caption_that_comes_after_a_pause_is_not_lost_unseen(files):
    members = make_tar({"a.png": files["cat/00.png"], "a.txt": b"late"})
    image_end = 512 + -(-len(files["cat/00.png"]) // 512) * 512
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([IMGPRE, *FLIP, "--tar"], bufsize=0, **pipes) as process:
        process.stdin.write(members[:image_end])
        assert process.stdout.read(5) == b"a.png"
        assert b"a.txt: the stream paused" in process.communicate(members[image_end:])[1]
    assert process.returncode == 3


BOX = b"0 0.5 0.25 0.5 0.25\n"
FLIPPED_BOX = b"0 0.5 0.75 0.5 0.25\n"


def flip(line):
    return run(*FLIP, *line.split())


@pytest.fixture
def captioned(tmp_path):
    """One image with a caption, a mask and a YOLO file."""
    save(tmp_path / "in/a.png")
    save(tmp_path / "masks/a.png", noise(12, 9, 1))
    (tmp_path / "in/a.txt").write_text("a caption")
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/a.txt").write_bytes(BOX)


@pytest.mark.parametrize(
    "words",
    [
        "--with txt --annotations labels -o out/",
        "--with txt --annotations labels -o out/x.tar",
        "--with txt --annotations labels --annotations-format yolo + pack -o out/",
        "--with txt --annotations labels --annotations-out ./out -o out/",
        "--masks masks --masks-out out -o out/",
    ],
)
def test_two_files_of_an_item_never_share_a_name(words, captioned, tmp_path):
    result = run(*FLIP, "in", *words.split(), status=1)
    assert "would have one name" in result.stderr or "two of its files" in result.stderr
    assert not list(tmp_path.glob("out/a.*"))


def test_masks_may_join_images_of_another_format(captioned, tmp_path):
    flip("in --masks masks --masks-out out -f bmp -o out/")
    assert visible(tmp_path / "out") == ["a.bmp", "a.png"]


def test_labels_that_are_companions_too_are_written_once_and_moved(captioned, tmp_path):
    (tmp_path / "in/a.txt").write_bytes(BOX)
    flip("in --with txt --annotations in -o out.tar")
    with tarfile.open(tmp_path / "out.tar") as tar:
        assert tar.getnames() == ["a.png", "a.txt"]
        assert tar.extractfile("a.txt").read() == FLIPPED_BOX


def test_a_companion_is_an_input_that_no_output_replaces(captioned, tmp_path):
    words = "in --with txt --annotations labels --annotations-out in -o out/"
    assert "would replace an input" in run(*FLIP, *words.split(), status=2).stderr
    assert (tmp_path / "in/a.txt").read_text() == "a caption"


def test_captions_beside_other_annotations_are_not_taken_for_yolo(captioned, tmp_path):
    flip("in --with txt --annotations labels + pack -o x.tar")
    run("unpack", "x.tar", "-o", "tree/")
    flip("tree --with txt --annotations tree -o out/")
    assert (tmp_path / "out/a.txt").read_text() == "a caption"
    written = json.loads((tmp_path / "out/a.annotations.json").read_text())
    assert written["annotations"][0]["bbox"] == [3, 1.125, 6, 2.25]
