"""Every kind of output knows what it was made from."""

import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import IMGPRE, noise, run
from trees import make_classes, make_tar, save, snapshot, visible

pytestmark = pytest.mark.usefixtures("in_empty_folder")

LABELLED = {
    "tensor": "tensorize --labels labels.csv {} -o {}/x.npy",
    "part": "tensorize --labels labels.csv --part 0/2 {} -o {}/x.npy",
    "tensors": "tensorize --labels labels.csv -f safetensors {} -o {}/",
    "shards": "pack --labels labels.csv --shard-items 2 {} -o {}/",
}
JOBS = {**LABELLED, "images": "gray {} -o {}/", "tiles": "tile --size 8 {} -o {}/"}
EDITED = Path("in/cat/02.bmp")


@pytest.fixture(autouse=True)
def inputs(in_empty_folder):
    """BMP, so that an edit keeps the size."""
    for name, pixels in make_classes(Path("in")).items():
        Path("in", name).unlink()
        save(Path("in", name).with_suffix(".bmp"), pixels)
    write_labels(0, 0, 1, 1, 2, 2)


def write_labels(*labels):
    rows = (f"{name},{label}\n" for name, label in zip(visible(Path("in")), labels, strict=True))
    Path("labels.csv").write_text("name,label\n" + "".join(rows))


def make(job, *more, source="in", folder="out", status=0):
    return run(*JOBS[job].format(source, folder).split(), *more, status=status).stderr


def edit(path):
    before = path.stat()
    save(path, seed=99)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + 1))


def assert_resumes_to_a_fresh_run(job, source="in", status=0):
    report = make(job, "--resume", source=source, status=status)
    make(job, source=source, folder="fresh", status=status)
    assert snapshot(Path("out")) == snapshot(Path("fresh"))
    return report


@pytest.mark.parametrize("job", JOBS)
def test_an_edited_input(job):
    make(job)
    edit(EDITED)
    report = assert_resumes_to_a_fresh_run(job)
    done = {"tensor": 6, "part": 3, "shards": 2}.get(job, 1)
    assert f"{done} done" in report


@pytest.mark.parametrize("job", JOBS)
def test_another_folder_with_the_same_names_sizes_and_times(job):
    shutil.copytree("in", "other")
    save(Path("other/cat/02.bmp"), seed=99)
    shutil.copystat(EDITED, "other/cat/02.bmp")
    os.symlink("in", "current")
    make(job, source="current")
    os.remove("current")
    os.symlink("other", "current")
    assert_resumes_to_a_fresh_run(job, "current")


@pytest.mark.parametrize("job", JOBS)
def test_an_archive_with_an_edited_member(job):
    Path("in.tar").write_bytes(make_tar(snapshot(Path("in"))))
    make(job, source="in.tar")
    assert "0 done" in make(job, "--resume", source="in.tar")
    edit(EDITED)
    before = os.stat("in.tar")
    Path("in.tar").write_bytes(make_tar(snapshot(Path("in"))))
    os.utime("in.tar", ns=(0, before.st_mtime_ns + 1))
    assert_resumes_to_a_fresh_run(job, "in.tar")


def test_a_stream_with_an_edited_member():
    line = ["gray", "-o", "out/", "--resume"]
    run(*line, stdin=make_tar(snapshot(Path("in"))))
    edit(EDITED)
    assert "1 done, 5 skipped" in run(*line, stdin=make_tar(snapshot(Path("in")))).stderr


def test_unpack_with_an_edited_member():
    for _ in range(2):
        run("pack", "in", "-o", "in.tar")
        report = run("unpack", "in.tar", "-o", "out/", "--resume").stderr
        assert snapshot(Path("out")) == snapshot(Path("in"))
        edit(EDITED)
    assert "1 done, 5 skipped" in report


@pytest.mark.parametrize("job", LABELLED)
@pytest.mark.parametrize(("old", "new"), [("001122", "011122"), ("aabbcc", "aAbbcc")])
def test_changed_labels(job, old, new):
    write_labels(*old)
    make(job)
    write_labels(*new)
    assert_resumes_to_a_fresh_run(job)


@pytest.mark.parametrize("name", ["x.labels.npy", "x.npy.jsonl", "m.jsonl"])
@pytest.mark.parametrize("kept", [0, 150])
def test_a_file_beside_a_tensor_that_is_cut_short(name, kept):
    make("tensor", "--manifest", "out/m.jsonl")
    whole = snapshot(Path("out"))
    os.truncate(f"out/{name}", kept)
    make("tensor", "--manifest", "out/m.jsonl", "--resume")
    assert snapshot(Path("out")) == whole


def test_the_manifest_of_an_earlier_run():
    run("tensorize", "in", "-o", "x.npy", "--manifest", "m.jsonl")
    save(Path("in/ant/0.png"))
    run("tensorize", "in", "-o", "x.npy")
    run("tensorize", "in", "-o", "x.npy", "--manifest", "m.jsonl", "--resume")
    assert Path("m.jsonl").read_bytes() == Path("x.npy.jsonl").read_bytes()


def test_changing_modes_does_not_pass_old_outputs_for_new():
    run("convert", "in", "-o", "out/")
    run("gray", "in", "-o", "out/", "--sample", 2)
    subprocess.run(["chmod", "-R", "go-r", "in", "out"], check=True)
    assert "4 done, 2 skipped" in assert_resumes_to_a_fresh_run("images")


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("name", ["cat/00", "cat/02", "cat/04"])
def test_a_failed_item_is_tried_again_although_its_file_is_the_same(job, name):
    save(Path(f"in/{name}.bmp"), noise(12, 9, 4))
    data = Path(f"in/{name}.bmp").read_bytes()
    Path(f"in/{name}.bmp").write_bytes(bytes(len(data)))
    before = os.stat(f"in/{name}.bmp")
    make(job, status=3)
    assert "0 done" in make(job, "--resume", status=3)

    Path(f"in/{name}.bmp").write_bytes(data)
    os.utime(f"in/{name}.bmp", ns=(0, before.st_mtime_ns))
    assert_resumes_to_a_fresh_run(job)


def test_shards_after_an_item_that_now_fails():
    make("shards")
    EDITED.write_bytes(b"junk")
    make("shards", "--resume", status=3)
    run("unpack", *Path("out").glob("*.tar"), "-o", "back/")
    EDITED.unlink()
    assert snapshot(Path("back")) == snapshot(Path("in"))


@pytest.mark.parametrize("job", JOBS)
def test_resuming_a_finished_run_opens_no_image(job):
    make(job)
    opened = 0x20
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        for name in visible(Path("in")):
            assert libc.inotify_add_watch(events.fileno(), f"in/{name}".encode(), opened) > 0
        assert "0 done" in make(job, "--resume")
        assert events.read() is None
        make(job)
        assert events.read()


@pytest.mark.parametrize("job", ["tensor", "shards"])
def test_a_copy_of_the_inputs_gives_the_same_bytes(job):
    shutil.copytree("in", "copy", copy_function=shutil.copy)
    make(job)
    make(job, source="copy", folder="again")
    for name in visible(Path("out")):
        if name != "x.npy.json":
            assert Path("out", name).read_bytes() == Path("again", name).read_bytes()


def test_a_lone_file():
    line = ["gray", EDITED, "-o", "a.png", "--resume"]
    Path("a.png").write_text("from elsewhere")
    run(*line)
    first = os.stat("a.png")
    run(*line)
    assert os.stat("a.png").st_ino == first.st_ino
    edit(EDITED)
    run(*line)
    assert Path("a.png").read_bytes() == run("gray", EDITED).stdout


@pytest.mark.parametrize("chain", ["gray -f png", "tile --size 8"])
def test_outputs_beside_their_inputs(chain):
    line = [*chain.split(), "in", "-o", "in/"]
    run(*line)
    whole = snapshot(Path("in"))
    next(path for path in Path("in/dog").glob("01*") if path.name != "01.bmp").unlink()
    assert "1 done, 5 skipped" in run(*line, "--resume").stderr
    assert "6 done" in run(*line).stderr
    assert snapshot(Path("in")) == whole


def test_another_recipe_takes_those_outputs_for_inputs():
    run("gray", "-f", "png", "in", "-o", "in/")
    for path in Path("in").rglob("*.bmp"):
        path.unlink()
    for _ in range(2):
        assert "6 done" in run("convert", "-f", "pgm", "in", "-o", "in/").stderr


CHANGES = {
    "nothing": lambda: None,
    "bytes": lambda: save(Path("copy/cat/00.bmp"), seed=99),
    "size": lambda: save(Path("copy/cat/00.bmp"), noise(13, 9)),
    "list": lambda: save(Path("copy/ant/0.bmp")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_parts_must_come_from_copies_of_one_set(change):
    shutil.copytree("in", "copy", copy_function=shutil.copy)
    CHANGES[change]()
    is_same = change == "nothing"

    run("tensorize", "in", "--part", "0/2", "-o", "x.npy")
    run("tensorize", "copy", "--part", "1/2", "-o", "x.npy")
    merged = run("merge", *Path().glob("x.part-*"), "-o", "x.npy", status=0 if is_same else 1)
    run("pack", "in", "--part", "0/2", "-o", "out/")
    packed = run("pack", "copy", "--part", "1/2", "-o", "out/", status=0 if is_same else 2)
    assert ("differ" in merged.stderr, "differ" in packed.stderr) == (not is_same,) * 2
    assert len(list(Path("out").glob("*.tar"))) == 1 + is_same


def test_a_resumed_merge_notices_parts_that_were_made_again():
    for _ in range(2):
        for part in ["0/2", "1/2"]:
            run("tensorize", "in", "--part", part, "-o", "x.npy", "--resume")
        run("merge", *Path().glob("x.part-*"), "-o", "x.npy", "--resume")
        run("tensorize", "in", "-o", "y.npy")
        assert Path("x.npy").read_bytes() == Path("y.npy").read_bytes()
        edit(EDITED)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("tensorize -o out/x.npy", "tensorize -o out/x.npy", 2),
        ("tensorize -o out/x.npy", "tensorize -o out/y.npy", 0),
        ("pack -o out/", "pack -o out/", 2),
        ("gray -o out/", "convert -o out/", 2),
        ("gray -o out/", "gray -o out/", 0),
    ],
)
def test_a_second_live_run(first, second, status):
    os.mkfifo("slow.bmp")
    with subprocess.Popen([IMGPRE, *first.split(), "slow.bmp", "-q"]) as waiting:
        with open("slow.bmp", "wb") as pipe:
            report = run(*second.split(), "in", status=status).stderr
            pipe.write(EDITED.read_bytes())
        assert waiting.wait() == 0
    assert ("another run" in report) == (status == 2)
    assert not list(Path("out").glob(".imgpre-tmp-*"))
    run(*second.split(), "in")


def test_runs_of_one_recipe_may_start_together():
    names = [f"in/{name}" for name in visible(Path("in"))]
    runs = [
        subprocess.Popen([IMGPRE, "gray", "-q", "--root=in", name, "-o", "out/"]) for name in names
    ]
    assert [process.wait() for process in runs] == [0] * 6
    assert "6 skipped" in assert_resumes_to_a_fresh_run("images")


def test_a_damaged_record_costs_only_the_making():
    make("images")
    record = Path("out/.imgpre.record")
    record.write_bytes(b"\0junk\n1 2\n" + record.read_bytes()[:-3])
    assert "1 done, 5 skipped" in assert_resumes_to_a_fresh_run("images")


def test_any_name_is_recorded():
    for name in ["a\nb.bmp", "c\\n.bmp", " d .bmp", os.fsdecode(b"\xff.bmp")]:
        save(Path("in", name))
    make("images")
    assert "0 done, 10 skipped" in make("images", "--resume")


@pytest.mark.parametrize("more", [[], ["--resume"]])
def test_the_tiles_left_of_an_image_that_has_shrunk_are_named(more):
    assert "warning" not in make("tiles")
    save(EDITED, noise(12, 8))
    assert "2 of its files, such as cat/02_x0_y1.bmp, are left" in make("tiles", *more)
    for leftover in Path("out/cat").glob("02_*_y1.bmp"):
        leftover.unlink()
    assert "warning" not in make("tiles", *more)
