"""Labels of every type, on their way from a table to tensors, manifests, shards and back."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from support import read_json_lines, run
from text_dialects import each_text, save

NAMES = ["a.pgm", "b.pgm", "c.pgm"]
CLASSES = ["cat", "dog", "emu"]
HOT = [[1, 1, 0], [0, 0, 0], [0, 1, 1]]
POINTS = [[0.5, -1], [2, 1e-3], [-30.25, 4]]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        save(f"in/{name}", b"P5 1 1 255\n\x07")


def imgpre(line, **options):
    return run(*line.split(), **options)


def json_lines(labels):
    records = ({"file_name": n, "label": x} for n, x in zip(NAMES, labels, strict=True))
    return "".join(json.dumps(record) + "\n" for record in records)


def labels_of(text, options, status=0):
    save("table", text)
    imgpre(f"tensorize --labels table --label-type {options} in -o x.npy", status=status)
    return np.load("x.labels.npy")


def sidecar(path="x.npy"):
    return json.loads(Path(f"{path}.json").read_text())


def safetensors_labels(path):
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    entry = json.loads(data[8:start])["labels"]
    first, end = entry["data_offsets"]
    dtype = {"I64": "<i8", "F32": "<f4", "U8": "u1"}[entry["dtype"]]
    return np.frombuffer(data[start + first : start + end], dtype).reshape(entry["shape"])


def assert_equal(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert (actual == expected).all()


@each_text(
    {
        "no-header": "a.pgm,0.5\nb.pgm,2\nc.pgm,-30.25\n",
        "any-heading": "id,image,Pawpularity\n0,a,0.5\n1,b,2\n2,c,-3.025e1\n",
        "decimal-commas": "Bild;Alter\na.pgm;0,5\nb.pgm;2\nc.pgm;\u221230,25\n",
        "json": json_lines([0.5, 2, -30.25]),
    }
)
def test_one_float_each(text):
    assert_equal(labels_of(text, "float"), np.float32([0.5, 2, -30.25]))
    assert sidecar()["classes"] == []


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a.pgm,0.5,-1\nb.pgm,2,1e-3\nc.pgm,-30.25,4\n", ""),
        ("a.pgm 0.5 -1\nb.pgm 2 1e-3\nc.pgm -30.25 4\n", ""),
        ('name,label\na,"[0.5, -1]"\nb,"[2, 0.001]"\nc,"[-30.25,4]"\n', ""),
        ("Y,file,n,x\n-1,a,p,0.5\n1e-3,b,q,2\n4,c,r,-30.25\n", "--label-column x,y"),
        (json_lines(POINTS), ""),
    ],
)
def test_several_floats_each(text, options):
    assert_equal(labels_of(text, f"float {options}"), np.float32(POINTS))


@each_text(
    {
        "spaces": "image_name,tags\na,dog cat\nb,\nc,emu dog dog\n",
        "bars": "a.pgm,cat|dog\nb.pgm,\nc.pgm,emu | dog\n",
        "commas": 'name,labels\na,"cat, dog"\nb,\nc,"emu,dog"\n',
        "more-cells": "name,labels\na.pgm,cat,dog\nb.pgm\nc.pgm,emu,dog\n",
        "python": "name;labels\na;['cat', 'dog']\nb;[]\nc;['emu', 'dog']\n",
        "a-row-each": "a.pgm,cat\nc.pgm,emu\nb.pgm,\na.pgm,dog\nc.pgm,dog\n",
        "flags": ",file,cat,dog,emu\n0,a.pgm,1,1,0\n1,b.pgm,0,0,0\n2,c.pgm,0,1.0,TRUE\n",
        "celeba": "3\nimage_id cat dog emu\na.pgm  1  1 -1\nb.pgm -1 -1 -1\nc.pgm -1  1  1\n",
        "json": json_lines([["cat", "dog"], [], ["emu", "dog"]]),
    }
)
def test_several_classes_each(text):
    assert_equal(labels_of(text, "multi"), np.uint8(HOT))
    assert sidecar()["classes"] == CLASSES
    save("classes.txt", "emu\nfox\ndog\ncat\n")
    renumbered = np.uint8([[emu, 0, dog, cat] for cat, dog, emu in HOT])
    assert_equal(labels_of(text, "multi --classes classes.txt"), renumbered)


@pytest.mark.parametrize(
    "text", ["a.pgm,0 1\nb.pgm,\nc.pgm,2 1\n", json_lines([[0, 1], [], [1, 2]]), json_lines(HOT)]
)
def test_several_ids_each(text):
    assert_equal(labels_of(text, "multi"), np.uint8(HOT))
    assert sidecar()["classes"] == []


def test_spaces_part_classes_only_where_nothing_else_does():
    labels_of("a.pgm,No Finding\nb.pgm,Mass|Nodule\nc.pgm,Mass\n", "multi")
    assert sidecar()["classes"] == ["Mass", "No Finding", "Nodule"]


def test_a_column_may_be_chosen_for_classes_too():
    text = "file,label,Coat\na,1,red\nb,2,black\nc,3,red\n"
    assert_equal(labels_of(text, "class --label-column coat"), np.int64([1, 0, 1]))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a.pgm,1\nb.pgm,NaN\nc.pgm,2\n", "float"),
        ("a.pgm,1\nb.pgm,1e39\nc.pgm,2\n", "float"),
        ("file,cat,dog\na,1,0\nb,,1\nc,0,1\n", "multi"),
        (json_lines([["cat"], None, ["dog"]]), "multi"),
    ],
)
def test_a_gap_fails_only_its_item(text, options):
    assert len(labels_of(text, options, status=3)) == 2
    assert [row["status"] for row in read_json_lines("x.npy.jsonl")] == ["ok", "failed", "ok"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a.pgm,1\nb.pgm,tall\n", "float", "line 2: 'tall' is not a finite number"),
        ("a.pgm,1 2\nb.pgm,3\n", "float", "line 2: the count of values is 1 here, and 2 on line 1"),
        ("a.pgm;1,000\nb.pgm;2,500\n", "float", "could mark decimals or thousands"),
        ('a.pgm,"1,234.5"\nb.pgm,"2,000.5"\n', "float", "line 1: '1,234.5' could be one number"),
        ("a.pgm;0,5\nb.pgm;1.250,25\n", "float", "line 2: '1.250,25' could be one number"),
        ("a.pgm;250 000\nb.pgm;99 500\n", "float", "line 1: '250 000' could be one number"),
        ("file,age,height\na,1,2\n", "float", "say with --label-column"),
        ("file,age\na,1\n", "float --label-column ages", "did you mean 'age'?"),
        ("a.pgm,1\n", "float --label-column age", "--label-column needs a header"),
        ("file,x,y\na,1,2\n", "class --label-column x,y", "a class comes from one column"),
        ("file,cat,age\na,1,30\nb,0,7\n", "multi", "line 2: not all of these cells are 0 or 1"),
        ("file,cat,dog\na,1,0\nb,-1,1\n", "multi", "line 3: -1 stands here, and 0 on line 2"),
        ("a.pgm,0 1 1\nb.pgm,1 0\n", "multi", "line 2: the count of values is 2 here"),
        ("a.pgm,2 65536\n", "multi", "the id 65536 is not from 0 to 65535"),
        ("a.pgm," + "1 " * 65537, "float", "past the limit of 65536 values"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_unclear_is_refused(text, options, message):
    save("table", text)
    line = f"tensorize --labels table --label-type {options} in -o x.npy"
    assert message in imgpre(line, status=2).stderr
    assert not Path("x.npy").exists()


# The type, the labels in the table, in the manifest and in the tensor.
KINDS = {
    "negative": ("class", [-1, 0, -100], [-1, 0, -100], np.int64([-1, 0, -100])),
    "named": ("class", ["dog", "cat", "dog"], [1, 0, 1], np.int64([1, 0, 1])),
    "float": ("float", [0.1, -1, 3], [0.1, -1, 3], np.float32([0.1, -1, 3])),
    "floats": ("float", POINTS, POINTS, np.float32(POINTS)),
    "multi": ("multi", [CLASSES[:2], [], CLASSES[1:]], [[0, 1], [], [1, 2]], np.uint8(HOT)),
}


class Kind:
    def __init__(self, name):
        self.type, labels, self.in_json, self.tensor = KINDS[name]
        self.options = f"--labels metadata.jsonl --label-type {self.type}"
        save("metadata.jsonl", json_lines(labels))


@pytest.fixture(params=KINDS)
def kind(request):
    return Kind(request.param)


def test_labels_reach_every_tensor_and_the_manifest(kind):
    imgpre(f"tensorize {kind.options} in -o x.npy")
    assert_equal(np.load("x.labels.npy"), kind.tensor)
    assert [row["label"] for row in read_json_lines("x.npy.jsonl")] == kind.in_json
    assert json.loads(imgpre("info --json x.npy").stdout)[0]["label_type"] == kind.type
    imgpre(f"tensorize {kind.options} in -o y.safetensors")
    assert_equal(safetensors_labels("y.safetensors"), kind.tensor)
    imgpre(f"tensorize {kind.options} in -f safetensors -o each/")
    assert_equal(safetensors_labels("each/c.safetensors"), kind.tensor[2:])
    imgpre("group-norm --groups 1 y.safetensors -o z.npy")
    assert_equal(np.load("z.labels.npy"), kind.tensor)


def test_parts_merge_with_their_labels_even_if_one_is_empty(kind):
    for part in range(4):
        imgpre(f"tensorize {kind.options} --part {part}/4 in -o parts/x.npy")
    run("merge", *sorted(Path("parts").glob("*4.npy")), "-o", "x.npy")
    imgpre(f"tensorize {kind.options} in -o whole.npy")
    assert_equal(np.load("x.labels.npy"), kind.tensor)
    assert sidecar() == sidecar("whole.npy")


def test_labels_survive_shards_and_packing_them_again(kind):
    imgpre(f"pack {kind.options} in -o first.tar")
    with tarfile.open("first.tar") as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    assert [json.loads(members[f"{key:09}.json"])["label"] for key in range(3)] == kind.in_json
    classes = [int(text) for name, text in members.items() if name.endswith(".cls")]
    assert classes == (kind.in_json if kind.type == "class" else [])

    imgpre("gray + pack first.tar -o second.tar")
    piped = imgpre("pack", stdin=Path("second.tar").read_bytes()).stdout
    save("third.tar", piped)
    imgpre(f"tensorize {kind.options} in -o direct.npy")
    imgpre("tensorize --labels dirs third.tar -o x.npy")
    assert_equal(np.load("x.labels.npy"), kind.tensor)
    assert sidecar()["classes"] == sidecar("direct.npy")["classes"]
    imgpre("tensorize --labels dirs -o y.npy", stdin=piped)
    assert_equal(np.load("y.labels.npy"), kind.tensor)


def test_resume_notices_a_changed_label(kind):
    imgpre(f"tensorize {kind.options} in -o x.npy")
    imgpre(f"pack {kind.options} in -o shards/")
    assert "3 skipped" in imgpre(f"pack {kind.options} --resume in -o shards/").stderr
    first, second, third = (row["label"] for row in read_json_lines("metadata.jsonl"))
    save("metadata.jsonl", json_lines([second, first, third]))
    imgpre(f"tensorize {kind.options} --resume in -o x.npy")
    assert_equal(np.load("x.labels.npy"), kind.tensor[[1, 0, 2]])
    again = imgpre(f"pack {kind.options} --resume in -o shards/", status=None)
    assert "3 skipped" not in again.stderr


def test_another_tools_negative_class_is_read_and_packed_once():
    save("in/a.cls", "-1\n")
    with tarfile.open("foreign.tar", "w") as tar:
        for name in ["a.pgm", "a.cls"]:
            tar.add(f"in/{name}", name)
    imgpre("pack foreign.tar in/b.pgm -o ours.tar")
    with tarfile.open("ours.tar") as tar:
        assert [tar.extractfile(m).read().strip() for m in tar if ".cls" in m.name] == [b"-1"]


def test_classes_number_a_shards_several_classes_anew():
    imgpre(f"pack {Kind('multi').options} in -o x.tar")
    save("classes.txt", "emu\ndog\ncat\n")
    imgpre("tensorize --labels dirs --classes classes.txt x.tar -o x.npy")
    assert_equal(np.load("x.labels.npy"), np.uint8(HOT)[:, ::-1])


def test_shards_of_two_types_do_not_mix():
    imgpre(f"pack {Kind('multi').options} in -o x.tar")
    imgpre(f"pack {Kind('float').options} in -o y.tar")
    result = imgpre("tensorize --labels dirs x.tar y.tar -o x.npy", status=2)
    assert "one shard has --label-type multi, and another float" in result.stderr


def test_stats_counts_classes_and_measures_floats():
    def stats(name):
        return json.loads(imgpre(f"stats --json {Kind(name).options} in").stdout)

    assert [(row["label"], row["count"]) for row in stats("negative")["classes"]] == [
        (-100, 1),
        (-1, 1),
        (0, 1),
    ]
    assert [row["count"] for row in stats("multi")["classes"]] == np.sum(HOT, axis=0).tolist()
    for values, row in zip(np.transpose(POINTS), stats("floats")["label_values"], strict=True):
        expected = [values.min(), values.max(), values.mean(), values.std()]
        assert [row[key] for key in ["min", "max", "mean", "std"]] == pytest.approx(expected)
    assert b"-30.25" in imgpre(f"stats {Kind('floats').options} in").stdout
