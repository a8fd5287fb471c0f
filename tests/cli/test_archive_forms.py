"""The forms in which zips and tars are really written, and archives that change."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import struct
import subprocess
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

from support import IMGPRE, noise, run
from trees import make_tar, snapshot, visible

OLD, NEW, OTHER = (b"P5 40 30 255 " + noise(40, 30, 1, seed=i).tobytes() for i in range(3))
FILES = {"cat/a.pgm": OLD, "dog/b.pgm": OTHER}
FOUR_GIB = 1 << 32


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpack(data, status=0, name="archive", piped=False):
    """The files that come out of an archive, and the messages."""
    Path(name).write_bytes(data)
    shutil.rmtree("out", ignore_errors=True)
    result = run("unpack", "-" if piped else name, "-o", "out/", stdin=data, status=status)
    return snapshot(Path("out")), result.stderr


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError


def make_zip(members, method=zipfile.ZIP_DEFLATED, stream=None):
    stream = stream or io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return stream.getvalue()


def write_zip_by_hand(path, members, descriptor=None, gap=0, tail=b""):
    """Stored members from DOS, `gap` bytes apart. Of an offset it keeps only the low 32 bits."""
    directory = b""
    with open(path, "wb") as file:
        for name, data in members.items():
            facts = (zlib.crc32(data), len(data), len(data))
            start = struct.pack("<HHHI", 20, 8 if descriptor else 0, 0, 0x210000)
            directory += b"PK\1\2\x14\0" + start + struct.pack("<3IH", *facts, len(name))
            directory += bytes(12) + struct.pack("<I", file.tell() % FOUR_GIB) + name
            local = struct.pack("<3IHH", *((0, 0, 0) if descriptor else facts), len(name), 0)
            file.write(b"PK\3\4" + start + local + name + data)
            if descriptor:
                file.write(descriptor[0] + struct.pack(descriptor[1], *facts))
            file.seek(gap, os.SEEK_CUR)
        counts = (len(members), len(members), len(directory + tail), file.tell() % FOUR_GIB)
        file.write(directory + tail + b"PK\5\6" + struct.pack("<4xHHII2x", *counts))
    return Path(path)


def encoded(files, encoding="ascii"):
    return {name.encode(encoding): data for name, data in files.items()}


@pytest.mark.parametrize("signature", [b"", b"PK\7\10"])
@pytest.mark.parametrize("layout", ["<III", "<IQQ"])
def test_every_form_of_data_descriptor(signature, layout):
    files = {**FILES, "decoy.pgm": b"P5 4 4 255 PK\7\10" + bytes(12)}
    path = write_zip_by_hand("a.zip", encoded(files), (signature, layout))
    assert unpack(path.read_bytes())[0] == files


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_other_methods(method, stream):
    assert unpack(make_zip(FILES.items(), method, stream()))[0] == FILES


def test_an_unknown_method_is_not_called_damage():
    data = bytearray(make_zip(FILES.items()))
    data[data.index(b"PK\1\2") + 10] = 6
    files, messages = unpack(data, status=3)
    assert list(files) == ["dog/b.pgm"]
    assert "cat/a.pgm: it is compressed by a method" in messages


def test_descriptors_past_four_gib():
    class SparsePipe(io.FileIO):
        def seek(self, *_):
            raise OSError

    with SparsePipe("a.zip", "w") as file:
        os.lseek(file.fileno(), FOUR_GIB + 5, os.SEEK_SET)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.fp.offset = archive.start_dir = FOUR_GIB + 5
            for name, data in FILES.items():
                archive.writestr(name, data)
    with open("a.zip", "r+b") as file:
        file.write(b"#!/bin/sh\n")
    run("unpack", "a.zip", "-o", "out/")
    assert snapshot(Path("out")) == FILES


def test_offsets_that_wrap_at_four_gib():
    files = {f"{i}.pgm": OLD + bytes([i]) for i in range(5)}
    run("unpack", write_zip_by_hand("a.zip", encoded(files), gap=3 << 29), "-o", "out/")
    assert snapshot(Path("out")) == files


@pytest.mark.parametrize("prefix", [b"PK00", b"#!/bin/sh\nexit\n", b"MZ" + b"x" * 70000], ids=len)
@pytest.mark.parametrize("is_counted", [False, True])
@pytest.mark.parametrize("limit", [10, zipfile.ZIP64_LIMIT])
def test_a_prefix(prefix, is_counted, limit, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", limit)
    stream = io.BytesIO()
    stream.write(prefix if is_counted else b"")
    data = (b"" if is_counted else prefix) + make_zip(FILES.items(), stream=stream)
    assert unpack(data)[0] == FILES


def test_an_image_that_carries_a_zip_is_an_image():
    Path("both").write_bytes(NEW + make_zip(FILES.items()))
    assert run("convert", "both", "-f", "pgm").stdout.endswith(NEW[-1200:])


def test_joined_zips_do_not_lose_the_first_in_silence():
    files, messages = unpack(make_zip([("x.pgm", NEW)]) + make_zip(FILES.items()), status=3)
    assert files == FILES
    assert "several zips joined" in messages


def test_a_signed_directory():
    path = write_zip_by_hand("a.zip", encoded(FILES), tail=b"PK\5\5\3\0abc")
    assert unpack(path.read_bytes())[0] == FILES


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp437", ["café/a.pgm", "dog/üß.pgm"]),
        ("cp437", ["café\\a.pgm", "dog\\b.pgm"]),
        ("utf-8", ["café\\a.pgm", "猫/b.pgm"]),
    ],
)
def test_names_without_the_utf8_flag(encoding, names):
    path = write_zip_by_hand("a.zip", encoded(dict.fromkeys(names, OLD), encoding))
    assert list(unpack(path.read_bytes())[0]) == [name.replace("\\", "/") for name in names]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("shift_jis", ["ソックス/a.pgm", "ソファ/表.pgm"]),
        ("shift_jis", ["表.pgm", "能.pgm"]),
        ("big5", ["許/a.pgm", "功.pgm"]),
    ],
)
def test_half_a_character_is_no_separator(encoding, names):
    path = write_zip_by_hand("a.zip", encoded(dict.fromkeys(names, OLD), encoding))
    with zipfile.ZipFile(path) as archive:
        archive.extractall("python")
    assert unpack(path.read_bytes())[0] == snapshot(Path("python"))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_the_last_of_a_name_in_a_zip():
    files, messages = unpack(make_zip([*FILES.items(), ("cat/a.pgm", NEW)]))
    assert files == {**FILES, "cat/a.pgm": NEW}
    assert "such as cat/a.pgm" in messages


COMPRESSORS = [bytes, gzip.compress, bz2.compress, lzma.compress]


def test_zstd_that_starts_with_a_skippable_frame():
    def frame(data):
        """One frame with one raw block, after a frame that tells its size, as pzstd writes."""
        body = b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data
        return struct.pack("<III", 0x184D2A50, 4, len(body)) + body

    tar = make_tar(FILES)
    for piped in [False, True]:
        assert unpack(frame(tar[:1000]) + frame(tar[1000:]), piped=piped)[0] == FILES


def test_a_first_name_that_looks_like_bzip2():
    assert unpack(make_tar({"BZh.pgm": OLD}))[0] == {"BZh.pgm": OLD}
    run("info", "--shuffle", "archive")


def members_of(files, **options):
    """A tar without its end."""
    data = make_tar(files, **options).rstrip(b"\0")
    return data + bytes(-len(data) % 512)


END = bytes(1024)


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("size", [1, 512, 5000, 70000])
@pytest.mark.parametrize("piped", [False, True])
def test_bytes_after_the_end(compress, size, piped):
    files, _ = unpack(compress(members_of(FILES) + END + b"\xaa" * size), piped=piped)
    assert files == FILES


def test_bytes_after_gzip():
    files, messages = unpack(gzip.compress(make_tar(FILES)) + b"signature")
    assert files == FILES
    assert "other bytes follow" in messages


@pytest.mark.parametrize("compress", COMPRESSORS)
@pytest.mark.parametrize("after", [{}, {"z.pgm": NEW}])
def test_a_hole_is_no_end(compress, after):
    holed = END + members_of({"lost.pgm": NEW})[len(END) :]
    data = members_of(FILES) + holed + members_of(after) + END
    files, messages = unpack(compress(data), status=3)
    assert files == FILES | after
    assert f"damaged at byte {len(members_of(FILES))}," in messages


def link(target, kind=tarfile.LNKTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_an_updated_tar_gives_what_extracting_gives(compress):
    first = {"a.pgm": OLD, "hard.pgm": link("a.pgm"), "soft.pgm": link("a.pgm", tarfile.SYMTYPE)}
    second = {"./a.pgm": NEW, "later.pgm": link("a.pgm"), "b.pgm": OTHER}
    twice = {"b.pgm": link("b.pgm")}
    data = members_of(first) + members_of(second) + members_of(twice) + END
    Path("tar").mkdir()
    subprocess.run(["tar", "x", "-C", "tar"], input=data, check=True)
    files, messages = unpack(compress(data))
    assert files == snapshot(Path("tar"))
    assert (files["hard.pgm"], files["soft.pgm"]) == (OLD, NEW)
    assert "2 of its members, such as a.pgm," in messages


def rows_and_labels(data, piped=False):
    Path("a.tar").write_bytes(data)
    line = f"tensorize --dtype u8 --channels 1 --labels dirs {'-' if piped else 'a.tar'} -o x.npy"
    messages = run(*line.split(), stdin=data).stderr
    rows = [OLD[:13] + row.tobytes() for row in np.load("x.npy")]
    return list(zip(rows, np.load("x.labels.npy").tolist(), strict=True)), messages


def sample(key, label, image, order=1):
    return members_of(dict([(f"{key}.cls", label), (f"{key}.pgm", image)][::order]))


@pytest.mark.parametrize("order", [1, -1])
def test_an_updated_image_keeps_its_label(order):
    shard = sample(0, b"4", OTHER, order) + sample(1, b"7", OLD, order)
    updated = shard + members_of({"1.pgm": NEW}) + END
    assert rows_and_labels(updated)[0] == [(OTHER, 4), (NEW, 7)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("between", [b"", END], ids=len)
def test_samples_with_their_own_labels_may_share_a_key(order, between):
    data = sample(0, b"4", OLD, order) + between + sample(0, b"7", NEW, order) + END
    rows, messages = rows_and_labels(data)
    assert rows == [(OLD, 4), (NEW, 7)]
    assert ("such as 0.pgm" in messages) == (not between)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_joined_tars_replace_nothing(compress):
    long = {"n" * 200 + ".pgm": OTHER}
    first, second = (members_of({**long, "a.pgm": image}) + END for image in (OLD, NEW))
    Path("a.tar").write_bytes(compress(first + second))
    assert "earlier" not in run("tensorize", "a.tar", "-o", "x.npy").stderr
    assert len(np.load("x.npy")) == 4


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
@pytest.mark.parametrize("by_renaming", [False, True])
def test_an_archive_that_is_replaced_during_the_run(name, by_renaming):
    def write(path, image):
        files = {"a.pgm": image}
        is_zip = name.endswith("zip")
        Path(path).write_bytes(make_zip(files.items()) if is_zip else make_tar(files, name[6:]))

    write(name, OLD)
    os.utime(name, (1, 1))
    os.mkfifo("gate.pgm")
    command = [IMGPRE, "convert", "-j1", "gate.pgm", name, "-o", "out/"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open("gate.pgm", "wb") as gate:
            write("next" if by_renaming else name, NEW)
            if by_renaming:
                os.utime("next", (1, 1))
                os.rename("next", name)
            gate.write(OTHER)
        assert f"{name} was replaced or changed" in process.stderr.read()
    assert process.returncode == 1
    assert "a.pgm" not in visible(Path("out"))
