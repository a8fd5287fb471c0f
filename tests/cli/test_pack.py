"""pack and unpack, and shards as inputs."""

import json
import os
import random
import resource
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support import IMGPRE, assert_same, read_json_lines, run
from trees import load, make_classes, make_tar, read_tar, save, snapshot, visible

PACK = ["pack", "--labels", "dirs", "in", "-o", "out/t-%03d.tar"]
BY_THREE = [*PACK, "--shard-items", "3"]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_classes(tmp_path / "in", 8)


def shards(folder="out"):
    return sorted(Path(folder).glob("*.tar"))


def members(folder="out"):
    return {k: v for shard in shards(folder) for k, v in read_tar(shard.read_bytes()).items()}


def tensorize(*args, **options):
    """The label of each name, and the classes."""
    run("tensorize", "--labels", "dirs", *args, "-o", "x.npy", **options)
    labels = {line["name"]: line["label"] for line in read_json_lines("x.npy.jsonl")}
    assert np.load("x.labels.npy").tolist() == list(labels.values())
    return labels, json.loads(Path("x.npy.json").read_text())["classes"]


def test_a_class_file_that_gives_way_takes_no_room_in_the_index(images):
    for name in images:
        Path("in", name).with_suffix(".cls").write_text("7")
    printed = json.loads(run(*BY_THREE, "--with", "cls", "--json").stdout)
    sizes = [entry["filesize"] for entry in printed["shardlist"]]
    assert sizes == [shard.stat().st_size for shard in shards()]


def test_shards_hold_the_original_bytes_with_names_and_labels(images):
    printed = run(*BY_THREE, "--json", "--manifest", "m.jsonl").stdout
    found = members()
    assert list(found) == [
        f"{i:09}.{ending}" for i in range(8) for ending in ("json", "cls", "png")
    ]
    for i, name in enumerate(images):
        note = json.loads(found[f"{i:09}.json"])
        assert (note["name"], note["class"], note["label"]) == (name, name[:3], i // 4)
        assert found[f"{i:09}.cls"] == b"%d" % (i // 4)
        assert found[f"{i:09}.png"] == Path("in", name).read_bytes()

    assert printed == Path("out/t.index.json").read_bytes()
    assert json.loads(printed) == {
        "format_version": 1,
        "recipe": "pack --shard-items 3",
        "count": 8,
        "failed": 0,
        "classes": ["cat", "dog"],
        "wids_version": 1,
        "shardlist": [
            {"url": f"t-{i:03}.tar", "nsamples": count, "filesize": shards()[i].stat().st_size}
            for i, count in enumerate([3, 3, 2])
        ],
    }
    outputs = [line["output"] for line in read_json_lines("m.jsonl")]
    assert outputs == [f"t-{i // 3:03}.tar" for i in range(8)]


def test_the_bytes_depend_on_nothing_but_the_items():
    run(*BY_THREE, "--shuffle", "-j1")
    first = snapshot(Path("out"))
    Path("a.tar").write_bytes(make_tar(snapshot(Path("in"))))
    run(
        *(word.replace("in", "a.tar") for word in BY_THREE), "--shuffle", "-j4", env={"TZ": "JST-9"}
    )
    again = snapshot(Path("out"))
    assert all(again[name] == first[name] for name in visible(Path("out")))


def test_steps_and_formats(images):
    run("flip", "--horizontal", "+", *PACK, "-f", "bmp")
    found = members()
    assert json.loads(found["000000000.json"])["name"] == "cat/00.bmp"
    assert_same(load(found["000000000.bmp"]), images["cat/00.png"][:, ::-1])


def test_an_extension_tells_what_the_bytes_are(tmp_path):
    save(tmp_path / "odd/a.JPEG", format="JPEG")
    save(tmp_path / "odd/b.jpg", format="PNG")
    assert [name[9:] for name in read_tar(run("pack", "odd").stdout)][1::2] == [".jpg", ".png"]


def test_a_bad_item_leaves_its_key_unused():
    Path("in/cat/02.png").write_bytes(b"<html>")
    run(*BY_THREE, status=3)
    assert [int(key[:9]) for key in members() if key.endswith("png")] == [0, 2, 3, 4, 5, 6, 7]
    index = json.loads(Path("out/t.index.json").read_text())
    assert [shard["nsamples"] for shard in index["shardlist"]] == [3, 3, 1]
    assert (index["count"], index["failed"]) == (7, 1)


@pytest.mark.parametrize(("size", "counts"), [(10240, [3, 3, 2]), (10239, [2] * 4), (1, [1] * 8)])
def test_shard_size(size, counts):
    """Each of these items takes six blocks, and the end of a tar takes two."""
    run(*PACK, "--shard-size", size)
    assert [shard.stat().st_size for shard in shards()] == [3072 * n + 1024 for n in counts]


def test_parts_hold_the_members_of_the_whole():
    run(*BY_THREE, "--shuffle")
    whole = members()
    shutil.rmtree("out")
    for part in range(10):
        run(*BY_THREE, "--shuffle", "--part", f"{part}/10")
    assert members() == whole
    assert Path("out/t-000.part-00009-of-00010.tar").exists()
    assert json.loads(Path("out/t.index.part-00000-of-00010.json").read_text())["shardlist"] == []


@pytest.mark.parametrize("more", [["--shard-items", 4], ["--shard-items", 3, "--part", "0/2"]])
def test_stale_shards_stop_a_run_before_it_writes(more):
    run(*BY_THREE)
    before = snapshot(Path("out"))
    assert "stale shard" in run(*PACK, *more, status=2).stderr
    assert snapshot(Path("out")) == before


def test_stale_shards_that_show_only_at_the_end_leave_no_index():
    run(*BY_THREE)
    assert "stale shard" in run(*PACK, "--shard-size", "1M", status=1).stderr
    assert not Path("out/t.index.json").exists()


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("out/", ["shard-00000.tar", "shard.index.json"]),
        ("out/all.tar", ["all.index.json", "all.tar"]),
        ("out/%d.tar", ["0.tar", "index.json"]),
        ("out/5%%_%02d-b.tar", ["5%-b.index.json", "5%_00-b.tar"]),
    ],
)
def test_output_names(output, expected):
    for _ in range(2):
        run("pack", "in", "-o", output)
    assert visible(Path("out")) == expected


@pytest.mark.parametrize(
    "command",
    [
        "pack in -o out/%s.tar",
        "pack in -o out/%d-%d.tar",
        "pack in -o out/%05d.zip",
        "pack in -o out/one.tar --shard-items 2",
        "pack in -o out/ --shard-items 2 --shard-size 1M",
        "tensorize + pack in -o out/",
        "unpack a.tar",
        "unpack a.tar -f png -o out/",
    ],
)
def test_usage_errors(command):
    run(*command.split(), status=2)
    assert not Path("out").exists()


def test_a_dry_run_names_each_shard(images):
    plan = run(*BY_THREE, "-n").stdout.decode().splitlines()
    assert plan[0] == "pack --shard-items 3"
    assert plan[1:] == [f"{name} -> out/t-{i // 3:03}.tar" for i, name in enumerate(images)]
    assert not Path("out").exists()


@pytest.mark.parametrize("limit", [["--shard-items", 2], ["--shard-size", "8K"]])
@pytest.mark.parametrize("lost", range(4))
def test_resume_makes_only_what_is_missing_or_cut(limit, lost):
    Path("in/cat/03.png").write_bytes(b"junk")
    command = [*PACK, *limit, "--manifest", "out/m.jsonl"]
    run(*command, status=3)
    whole = snapshot(Path("out"))
    inodes = [shard.stat().st_ino for shard in shards()]
    if lost % 2:
        shards()[lost].unlink()
    else:
        os.truncate(shards()[lost], 3072)
    assert "2 done, 6 skipped, 1 failed" in run(*command, "--resume", status=3).stderr
    assert snapshot(Path("out")) == whole
    assert all(shard.stat().st_ino == inodes[i] for i, shard in enumerate(shards()) if i != lost)


def test_resume_after_kills_gives_the_bytes_of_an_unbroken_run(tmp_path):
    make_classes(tmp_path / "in", 60, (64, 48))
    command = ["gauss", "+", *BY_THREE, "--shuffle", "--resume"]
    run(*command)
    whole = snapshot(Path("out"))
    for wanted in random.Random(1).sample(range(15), 4):
        shutil.rmtree("out")
        with subprocess.Popen([IMGPRE, *command], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and len(shards()) <= wanted:
                time.sleep(0.0005)
            process.kill()
        run(*command)
        assert snapshot(Path("out")) == whole


def test_resume_refuses_other_recipes_and_inputs(tmp_path):
    run(*BY_THREE)
    before = snapshot(Path("out"))
    assert "another recipe" in run("gray", "+", *BY_THREE, "--resume", status=2).stderr
    save(tmp_path / "in/cat/0.png")
    assert "other inputs" in run(*BY_THREE, "--resume", status=2).stderr
    assert snapshot(Path("out")) == before


def test_a_write_error_leaves_earlier_shards_alone():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    run(*BY_THREE)
    before = snapshot(Path("out"))
    assert "out/t-000.tar: " in run(*BY_THREE, status=1, preexec_fn=limit).stderr
    assert snapshot(Path("out")) == before


def test_shards_give_the_labels_they_were_packed_with(images):
    Path("classes.txt").write_text("dog\nemu\ncat\n")
    run(*BY_THREE, "--classes", "classes.txt")
    packed = {name: 2 if "cat" in name else 0 for name in images}
    assert tensorize(*shards()) == (packed, ["dog", "1", "cat"])
    assert tensorize(*shards(), "--classes", "out/t.index.json") == (packed, ["dog", "emu", "cat"])
    assert tensorize(stdin=b"".join(shard.read_bytes() for shard in shards()))[0] == packed
    assert set(tensorize(shards()[0])[0].values()) == {2}

    Path("classes.txt").write_text("cat\ndog\n")
    renumbered = {name: int("dog" in name) for name in images}
    assert tensorize(*shards(), "--classes", "classes.txt")[0] == renumbered


@pytest.mark.parametrize(
    ("words", "ids", "classes"),
    [(["z", "y", "x"], [2, 1, 0], ["x", "y", "z"]), (["40", "7", "0"], [40, 7, 0], [])],
)
def test_labels_from_a_table_travel_with_the_shards(words, ids, classes, images):
    Path("l.csv").write_text("".join(f"{name},{words[i % 3]}\n" for i, name in enumerate(images)))
    run("pack", "--labels", "l.csv", "--shuffle", "in", "-o", "out/")
    assert tensorize(*shards()) == ({name: ids[i % 3] for i, name in enumerate(images)}, classes)


def test_shards_that_number_their_classes_differently_are_refused():
    Path("classes.txt").write_text("dog\ncat\n")
    run("pack", "--labels", "dirs", "in", "-o", "a.tar")
    run("pack", "--labels", "dirs", "--classes", "classes.txt", "in", "-o", "b.tar")
    result = run("tensorize", "--labels", "dirs", "a.tar", "b.tar", "-o", "x.npy", status=2)
    assert "--classes" in result.stderr


def test_unpack_returns_the_same_tree(tmp_path):
    for name in ["v1.2/a b.c.PNG", "d" * 120 + "/x.png", 'q"\n\\%.png', os.fsdecode(b"\xff.png")]:
        save(tmp_path / "in" / name)
    run("pack", "--shuffle", "--shard-items", 5, "in", "-o", "out/")
    result = run("unpack", *shards(), "-o", "back/", "--json")
    assert snapshot(Path("back")) == snapshot(Path("in"))
    assert json.loads(result.stdout)["count"] == 12

    Path("back/cat/00.png").write_bytes(b"other")
    assert "1 done, 11 skipped" in run("unpack", *shards(), "-o", "back/", "--resume").stderr
    assert snapshot(Path("back")) == snapshot(Path("in"))


def test_unpack_stays_inside_its_folder(tmp_path):
    files = {}
    for key, name in enumerate(["../up.png", f"{tmp_path}/top.png", "door/x.png", "last.png"]):
        files[f"{key}.json"] = json.dumps({"name": name, "imgpre_recipe": "0"}).encode()
        files[f"{key}.png"] = b"bytes"
    Path("a.tar").write_bytes(make_tar(files))
    os.mkdir("out")
    os.symlink("../in", "out/door")
    os.symlink("../in/cat/00.png", "out/last.png")
    before = snapshot(Path("in"))
    assert "2 done, 0 skipped, 2 failed" in run("unpack", "a.tar", "-o", "out/", status=3).stderr
    assert snapshot(Path("in")) == before
    assert sorted(os.listdir()) == ["a.tar", "in", "out"]


def test_unpack_takes_only_archives():
    assert "not a tar or zip" in run("unpack", "in/cat/00.png", "-o", "out/", status=1).stderr


def test_unpack_needs_no_slash_but_spares_a_file(tmp_path):
    run("pack", "in", "-o", "a.tar")
    run("unpack", "a.tar", "-o", "back.v2")
    assert snapshot(tmp_path / "back.v2") == snapshot(tmp_path / "in")
    assert "writes a folder" in run("unpack", "a.tar", "-o", "a.tar", status=2).stderr
