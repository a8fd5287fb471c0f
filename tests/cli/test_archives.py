"""Archives and tar streams as inputs, and --tar as an output."""

import ctypes
import gzip
import io
import json
import os
import resource
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from support import IMGPRE, IS_SANITIZED, assert_same, noise, npy_bytes, read_json_lines, run
from trees import load, make_classes, make_tar, read_tar, save, snapshot, unstamped, visible

KINDS = ["a.tar", "a.tar.gz", "a.tar.xz", "a.zip", "stored.zip"]
LABELLED = ["tensorize", "--dtype", "u8", "--layout", "nhwc", "--labels", "dirs"]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_classes(tmp_path / "in", 8)


@pytest.fixture
def files(images):
    return snapshot(Path("in"))


@pytest.fixture
def png(files):
    return files["cat/00.png"]


def write(path, files):
    if path.endswith(".zip"):
        method = zipfile.ZIP_STORED if "stored" in path else zipfile.ZIP_DEFLATED
        with zipfile.ZipFile(path, "w", method) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        Path(path).write_bytes(make_tar(files, path.partition(".tar")[2][1:]))
    return path


def names(*args, status=0, **options):
    """The items that a run could use, in its order."""
    run("convert", *args, "-o", "seen/", "--manifest", "m.jsonl", status=status, **options)
    return [line["name"] for line in read_json_lines("m.jsonl") if line["status"] == "ok"]


def link(target, kind=tarfile.LNKTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize("path", KINDS)
@pytest.mark.parametrize(
    "more", [[], ["-j1"], ["-j5"], ["--sample", 5, "--seed", 3], ["--part", "1/3"]], ids=str
)
def test_an_archive_gives_what_its_folder_gives(path, more, files, tmp_path):
    run(*LABELLED, "in", *more, "-o", "folder/x.npy")
    run(*LABELLED, write(path, files), *more, "-o", "archive/x.npy")
    assert unstamped(tmp_path / "archive") == unstamped(tmp_path / "folder")


@pytest.mark.parametrize("compression", ["", "gz"])
@pytest.mark.parametrize("jobs", [1, 4])
def test_a_stream_gives_what_its_folder_gives(compression, jobs, files, tmp_path):
    Path("classes.txt").write_text("dog\ncat\n")
    command = [*LABELLED, "--classes", "classes.txt", "-j", jobs]
    run(*command, "in", "-o", "folder/x.npy")
    run(*command, "-o", "stream/x.npy", stdin=make_tar(files, compression))
    assert unstamped(tmp_path / "stream") == unstamped(tmp_path / "folder")


def count_openings(path, *args, **options):
    libc = ctypes.CDLL(None)
    in_open, in_close = 0x20, 0x10  # both, since equal events in a row are merged
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), path.encode(), in_open | in_close) > 0
        run(*args, path, **options)
        return [mask for _, mask, _, _ in struct.iter_unpack("iIII", events.read())].count(in_open)


def test_a_compressed_tar_is_inflated_once_where_there_is_room(files, tmp_path):
    if subprocess.check_output(["stat", "-fc%T", tmp_path]).strip() == b"tmpfs":
        pytest.skip("the temporary folder is memory")
    path = write("a.tar.gz", files)
    once = count_openings(path, "gray", "-o", "once/", env={"TMPDIR": str(tmp_path)})
    twice = count_openings(path, "gray", "-o", "twice/", env={"TMPDIR": "absent"})
    assert once == twice - 1
    assert unstamped(Path("once")) == unstamped(Path("twice"))


def test_members_that_find_no_room_are_read_from_the_tar(files):
    def limit():
        room = sum(map(len, files.values())) // 2
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = ["tensorize", "-f", "raw", "-o", "-"]
    found = run(*command, write("a.tar.gz", files), preexec_fn=limit)
    assert found.stdout == run(*command, "in").stdout


def test_shuffle_needs_random_access(files):
    expected = names("in", "--shuffle")
    assert expected != list(files)
    for path in ["a.tar", "a.zip"]:
        assert names(write(path, files), "--shuffle") == expected
    refusal = run("gray", write("a.tar.gz", files), "--shuffle", "-o", "out/", status=2)
    assert "decompress it" in refusal.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("gray --shuffle -o out/", "name the file"),
        ("gray --sample 2 -o out/", "name the file"),
        ("gray --part 0/2 -o out/", "name the file"),
        ("gray - in -o out/", "name the file"),
        ("tensorize --labels dirs -o out/x.npy", "--classes"),
        ("gray", "--tar"),
        ("gray --in-place", "cannot change an archive"),
    ],
)
def test_what_a_stream_cannot_give_is_a_usage_error(command, advice, files):
    assert advice in run(*command.split(), stdin=make_tar(files), status=2).stderr
    assert not Path("out").exists()


def test_a_zip_can_be_redirected_but_not_piped(files):
    data = Path(write("a.zip", files)).read_bytes()
    assert "name the file" in run("gray", "-o", "out/", stdin=data, status=2).stderr
    with open("a.zip", "rb") as stdin:
        subprocess.run([IMGPRE, "gray", "--shuffle", "-o", "out/"], stdin=stdin, check=True)
    assert visible(Path("out")) == list(files)


def test_a_named_pipe_is_a_stream(files):
    write("a.tar", files)
    subprocess.run(["bash", "-c", '"$0" gray <(cat a.tar) -o out/', IMGPRE], check=True)
    assert visible(Path("out")) == list(files)


@pytest.mark.parametrize("path", ["a.tar", "a.zip"])
def test_members_keep_their_order_and_hidden_ones_are_left_out(path, png):
    order = ["z.png", "./b/A.PNG", "/a.png"]
    hidden = ["__MACOSX/b/._A.PNG", "b/._A.PNG", ".git/x.png", "notes.txt"]
    write(path, dict.fromkeys(order + hidden, png))
    assert names(path) == ["z.png", "b/A.PNG", "a.png"]
    assert "passed over 1 other file," in run("gray", path, "-o", "out/").stderr


def test_archives_are_known_by_their_bytes_in_lists_too(files):
    os.rename(write("a.zip", files), "download")
    assert names("-T", "-", stdin=b"download\n") == list(files)
    write("in/a.tar", files)
    assert "to read archives, name them" in run("gray", "in", "-o", "out/").stderr


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_odd_names_keep_their_bytes(form, png, tmp_path):
    odd = ["d" * 150 + "/" + "n" * 200 + ".png", "e\u0301 é\n猫.png", os.fsdecode(b"\xff\xe9.png")]
    Path("a.tar").write_bytes(make_tar(dict.fromkeys(odd, png), format=form))
    run("gray", "a.tar", "-o", "out/")
    assert visible(tmp_path / "out") == sorted(odd)
    assert list(read_tar(run("gray", "a.tar", "--tar").stdout)) == odd


def test_zip_names(png, tmp_path):
    windows = zipfile.ZipInfo("dir\\x.png")
    windows.create_system = 0
    write("a.zip", {"e\u0301猫.png": png, "LL.png": png, windows: png})
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"LL.png", b"\x82\xff.png"))
    run("gray", "a.zip", "-o", "out/")
    assert set(visible(tmp_path / "out")) == {"e\u0301猫.png", "dir/x.png", "\udc82\udcff.png"}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_zip64_written_to_a_pipe(method, files, monkeypatch):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    pipe = Pipe()
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    with zipfile.ZipFile(pipe, "w", method) as archive:
        archive.comment = b"a comment"
        for name, data in files.items():
            archive.writestr(name, data)
    Path("a.zip").write_bytes(pipe.getvalue())
    run("unpack", "a.zip", "-o", "out/")
    assert snapshot(Path("out")) == files


@pytest.mark.parametrize("path", ["a.tar", "a.zip"])
def test_one_folder_or_file_of_an_archive(path, files, images):
    write(
        path, {f"{top}/{name}": data for top in ("train", "train2") for name, data in files.items()}
    )
    assert names(f"{path}/train/") == list(files)
    assert_same(load(run("convert", f"{path}/train/dog/01.png").stdout), images["dog/01.png"])
    assert (
        "as the input" in run("gray", path, "--root", f"{path}/train", "-o", "o/", status=2).stderr
    )


def test_root_makes_each_archive_a_folder(png):
    write("cat.tar", {"1.png": png})
    write("dog.zip", {"1.png": png})
    clash = run("gray", "cat.tar", "dog.zip", "-o", "out/", status=2).stderr
    assert "1.png in cat.tar and 1.png in dog.zip" in clash
    assert names("cat.tar", "dog.zip", "--root", ".") == ["cat/1.png", "dog/1.png"]


@pytest.mark.parametrize("outer", ["", "gz"])
@pytest.mark.parametrize("inner", ["", "gz"])
def test_a_tar_of_class_tars(outer, inner, files, tmp_path):
    def class_tar(name):
        return make_tar({k[4:]: v for k, v in files.items() if k.startswith(name)}, inner)

    suffix = ".tgz" if inner else ".tar"
    data = make_tar({name + suffix: class_tar(name) for name in ("cat", "dog")}, outer)
    Path("train.tar").write_bytes(data)
    run(*LABELLED, "in", "-o", "folder/x.npy")
    run(*LABELLED, "train.tar", "-o", "archive/x.npy")
    assert unstamped(tmp_path / "archive") == unstamped(tmp_path / "folder")
    assert names(stdin=data) == list(files)


def test_other_nested_archives_are_named(files, png):
    write("a.zip", {"x.png": png, "inner.tar": make_tar(files)})
    assert "inner.tar: it is an archive inside" in run("gray", "a.zip", "-o", "o/", status=3).stderr


@pytest.mark.parametrize("path", ["a.tar", "a.tar.gz"])
def test_links_are_followed(path, png):
    members = {
        "early.png": link("d/soft.png", tarfile.SYMTYPE),
        ".store/blob": png,
        "d/hard.png": link("./.store/blob"),
        "d/soft.png": link("../d/hard.png", tarfile.SYMTYPE),
        "loop.png": link("loop.png", tarfile.SYMTYPE),
        "away.png": link("../in/cat/00.png", tarfile.SYMTYPE),
    }
    result = run("unpack", write(path, members), "-o", "out/", status=3)
    assert result.stderr.count("a file that the archive does not hold") == 2
    assert snapshot(Path("out")) == dict.fromkeys(["d/hard.png", "d/soft.png", "early.png"], png)
    assert not any(entry.is_symlink() for entry in Path("out").rglob("*"))


def test_a_stream_names_its_links(png):
    stream = make_tar({"a.png": png, "b.png": link("a.png")})
    assert "b.png: it is a link" in run("gray", "-o", "out/", stdin=stream, status=3).stderr


@pytest.mark.parametrize("as_stream", [False, True])
@pytest.mark.parametrize("past", [0, 100, 600])
def test_a_cut_tar_gives_its_whole_members(as_stream, past, files):
    data = make_tar(files)
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        data = data[: archive.getmembers()[3].offset + past]
    Path("a.tar").write_bytes(data)
    assert names("-" if as_stream else "a.tar", stdin=data, status=3) == list(files)[:3]
    assert "cut short" in read_json_lines("m.jsonl")[-1]["error"]


def test_reading_goes_on_after_a_bad_header(files):
    Path("a.tar").write_bytes(make_tar(files).replace(b"cat/02.png", b"cat/92.png"))
    assert names("a.tar", status=3) == [name for name in files if name != "cat/02.png"]
    assert "damaged at byte" in read_json_lines("m.jsonl")[1]["error"]


def test_joined_tars_are_read_to_the_end(png):
    for compression in ["", "gz"]:
        stream = make_tar({"a.png": png}, compression) + make_tar({"b.png": png}, compression)
        assert names(stdin=stream) == ["a.png", "b.png"]


def flip(data, marker):
    at = data.index(marker)
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("name", "damage", "status", "cause"),
    [
        ("a.tar.gz", lambda data, _: data[:-4], 3, "cut short"),
        ("a.tar.gz", flip, 3, "gzip data is damaged"),
        ("stored.zip", flip, 3, "CRC"),
        ("stored.zip", lambda data, _: data[:-30], 1, "cut short"),
        ("stored.zip", lambda data, _: data.replace(b"PK\1\2", b"PK\1\3"), 1, "damaged"),
    ],
)
def test_damage_that_only_the_archive_can_show(name, damage, status, cause):
    pixels = noise(40, 30).tobytes()
    members = {"a.ppm": b"P6 1 1 255 rgb", "b.ppm": b"P6 40 30 255 " + pixels}
    is_zip = name.endswith(".zip")
    data = (
        Path(write(name, members)).read_bytes() if is_zip else gzip.compress(make_tar(members), 0)
    )
    Path(name).write_bytes(damage(data, pixels[50:60]))
    assert cause in run("gray", name, "-o", "out/", status=status).stderr


def test_a_compressed_image_is_no_archive(png):
    Path("a.png.gz").write_bytes(gzip.compress(png))
    assert "unpack it first" in run("gray", "a.png.gz", "-o", "out/", status=1).stderr


def test_an_encrypted_member_is_named(png):
    data = bytearray(Path(write("a.zip", {"secret.png": png, "open.png": png})).read_bytes())
    struct.pack_into("<H", data, data.index(b"PK\1\2") + 8, 1)
    Path("a.zip").write_bytes(data)
    assert "secret.png: it is encrypted" in run("gray", "a.zip", "-o", "out/", status=3).stderr
    assert visible(Path("out")) == ["open.png"]


def test_names_that_no_folder_can_take_fail_alone(png):
    write("a.tar", dict.fromkeys(["../up.png", "n" * 300 + ".png", "ok.png"], png))
    assert names("a.tar", status=3) == ["ok.png"]
    assert not Path("up.png").exists()


@pytest.mark.parametrize("as_stream", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_and_a_folder_of_one_name(as_stream, order, png):
    first, second = ["a.png", "a.png/b/c.png"][::order]
    data = Path(write("a.tar", dict.fromkeys([first, second, "z.png"], png))).read_bytes()
    assert names("-" if as_stream else "a.tar", "-j4", stdin=data, status=3) == [first, "z.png"]
    assert visible(Path("seen")) == [first, "z.png"]
    assert "of an earlier item" in read_json_lines("m.jsonl")[1]["error"]


def test_a_collision_stops_a_stream_when_it_is_met(files, png, images):
    stream = make_tar({"a.png": png, "a.jpg": files["dog/01.png"], "b.png": png})
    result = run("convert", "-f", "png", "-o", "out/", stdin=stream, status=1)
    assert "would both be written" in result.stderr
    assert visible(Path("out")) == ["a.png"]
    assert_same(load("out/a.png"), images["cat/00.png"])


def test_an_archive_is_never_replaced(files):
    before = Path(write("a.tar", files)).read_bytes()
    for command in ["gray a.tar -o a.tar", "gray a.tar --in-place", "pack a.tar -o a.tar"]:
        run(*command.split(), status=2)
    assert Path("a.tar").read_bytes() == before


@pytest.mark.parametrize("source", ["a.tar.gz", "-"])
def test_resume(source, files):
    stream = Path(write("a.tar.gz", files)).read_bytes()
    run("gray", source, "-o", "out/", stdin=stream)
    whole = snapshot(Path("out"))
    os.remove("out/dog/03.png")
    assert "1 done, 7 skipped" in run("gray", source, "-o", "out/", "--resume", stdin=stream).stderr
    assert snapshot(Path("out")) == whole


def test_a_dry_run_lists_a_stream(files):
    plan = run("gray", "-", "-n", "-o", "out/", stdin=make_tar(files)).stdout.decode()
    assert plan.splitlines()[1:] == [f"{name} -> out/{name}" for name in files]
    assert not Path("out").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_foreign_shards_give_their_labels(order, png):
    samples = [
        [(f"s{i}.cls", b"%d\n" % label), (f"s{i}.png", png)] for i, label in enumerate([7, 2])
    ]
    write("a.tar", dict(member for sample in samples for member in sample[::order]))
    run(*LABELLED, "a.tar", "-o", "x.npy")
    assert np.load("x.labels.npy").tolist() == [7, 2]
    assert json.loads(Path("x.npy.json").read_text())["classes"] == []


def test_joined_shards_may_repeat_a_key(png):
    shards = [make_tar({"0.cls": label, "0.png": png}) for label in (b"4", b"1")]
    Path("a.tar").write_bytes(b"".join(shards))
    run(*LABELLED, "a.tar", "-o", "x.npy")
    assert np.load("x.labels.npy").tolist() == [4, 1]


def test_a_pipeline_equals_the_chain(tmp_path):
    run("gray", "+", "sobel", "in", "-o", "chain/")
    stream = run("gray", "in", "--tar").stdout
    run("sobel", "-o", "piped/", stdin=stream)
    assert visible(tmp_path / "piped") == visible(tmp_path / "in")
    for name in visible(tmp_path / "in"):
        assert_same(load(f"piped/{name}"), load(f"chain/{name}"))
    run("gray", "in", "-j3", "-o", "gray.tar")
    assert Path("gray.tar").read_bytes() == stream


def test_whatever_tar_writes_comes_through(tmp_path):
    save(tmp_path / ".hidden.png")
    Path("plain").write_bytes(npy_bytes(noise(5, 4)))
    assert names(stdin=run("gray", ".hidden.png", "plain", "--tar").stdout) == [
        ".hidden.png",
        "plain",
    ]


def test_a_writer_that_fails_leaves_its_stream_unfinished():
    Path("in/dog/09.png").write_bytes(b"junk")
    stream = run("gray", "in", "--tar", "--strict", status=1).stdout
    assert "cut short" in run("sobel", "-o", "out/", stdin=stream, status=3).stderr


@pytest.mark.parametrize("more", ["-o out/", "-o x.png", "-o x.tar.gz", "-o x.tar --resume"])
def test_tar_refuses_other_outputs(more):
    run("gray", "in", "--tar", *more.split(), status=2)


@pytest.mark.parametrize("jobs", ["-j1", "-j4"])
def test_results_flow_as_members_arrive(jobs, png, images):
    command = [IMGPRE, "convert", "-q", jobs, "--tar"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in ["a.png", "b.png"]:
            process.stdin.write(make_tar({name: png})[:1024])
            process.stdin.flush()
            header = tarfile.TarInfo.frombuf(process.stdout.read(512), "utf-8", "strict")
            assert header.name == name
            assert_same(
                load(process.stdout.read(-(-header.size // 512) * 512)), images["cat/00.png"]
            )
        process.stdin.write(bytes(1024))
        process.stdin.close()
        assert process.wait() == 0


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need the address space")
def test_a_stream_takes_bounded_memory():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    image = b"P5 1024 1024 255 " + bytes(1 << 20)
    stream = b"".join(gzip.compress(make_tar({f"{i}.pgm": image}), 1) for i in range(100))
    command = ["crop", "--center", 2, "+", "tensorize", "-j2", "-o", "x.npy"]
    run(*command, stdin=stream, preexec_fn=limit)
    assert np.load("x.npy").shape == (100, 3, 2, 2)
