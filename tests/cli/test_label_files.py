"""--labels and --classes: the files that users bring, and what is refused as ambiguous."""

import json
import os
import shutil
import subprocess
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from support import IMGPRE, read_json_lines, run
from text_dialects import ENCODINGS, each_text, save, variants

NAMES = ["a.pgm", "b b.pgm", "c.pgm", "é.pgm"]
ANIMALS = ["sea lion", "cat", "Émeu", "cat"]
IN_FOLDERS = ["bird/1.pgm", "cat/1.pgm", "dog/1.pgm"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tensorize(names, table=None, classes=None, status=0):
    for name in names:
        save(f"in/{name}", b"P5 1 1 255\n\x07")
    options = ["--labels", "dirs" if table is None else "labels.csv"]
    if table is not None:
        save("labels.csv", table)
    if classes is not None:
        save("classes.txt", classes)
        options += ["--classes", "classes.txt"]
    return run("tensorize", *options, "in", "-o", "x.npy", status=status).stderr


def ids():
    return np.load("x.labels.npy").tolist()


def class_names():
    return json.loads(Path("x.npy.json").read_text("utf-8")).get("classes") or []


def failures():
    return {row["name"]: row["error"] for row in read_json_lines("x.npy.jsonl") if "error" in row}


@each_text(variants(["file_name", "label"], list(zip(NAMES, ANIMALS, strict=True))))
def test_class_names_in_any_dialect(text):
    tensorize(NAMES, text)
    assert (ids(), class_names()) == ([1, 0, 2, 0], ["cat", "sea lion", "Émeu"])


@pytest.mark.parametrize(
    "text",
    [
        "a.pgm 7\nb b.pgm 0\nc.pgm 10\né.pgm 7\n",
        "7,a.pgm\n0,b b.pgm\n10,c.pgm\n7,é.pgm\n",
        "a,7.0\nb b,0.0\nc,10.0\né,7.0\n",
        "a;7,0\nb b;0,0\nc;10,0\né;7,0\n",
        "a,7.0e+00\nb b,0.0e+00\nc,1.0e+01\né,7.0e+00\n",
        "Bild;Klasse\na;7\nb b;0\nc;10\né;7\n",
        ",image_id,fold,target\n0,a,1,7\n1,b b,1,0\n2,c,2,10\n3,é,2,7\n",
        "id,path,class_name,label\n1,a.pgm,x,7\n2,b b.pgm,y,0\n3,c.pgm,z,10\n4,é.pgm,x,7\n",
        "name,label\n./a.pgm,7\nC:\\data\\b b.pgm,0\n/data/in/c.pgm,10\nin/é,7\n",
        "name,label\na,7\nb b,0\n\ufeffname,label\nc,10\né,7\na,7\nTotal,24\n",
        'name,label,notes\na,7,"two\nlines"\nb b,0,"a ""quote"""\nc,10\né,7,\n',
        ";;\n;a.pgm;7\n;b b.pgm;0\n;c.pgm;10\n;é.pgm;7\n",
        "a.pgm,7\nb b.pgm,0\nname,label\nc.pgm,10\né.pgm,7\n",
        "a,7.000\nb b,0.000\nc,10.000\né,7.000\n",
        '{"a.pgm": 7, "b b.pgm": 0,\n"c.pgm": 10, "\\u00e9.pgm": 7.0}',
        "| file | label |\n|---|---|\n| a | 7 |\n| b b | 0 |\n| c | 10 |\n| é | 7 |\n",
    ],
)
def test_integer_labels_are_ids(text):
    tensorize(NAMES, text)
    assert (ids(), class_names()) == ([7, 0, 10, 7], [])


@pytest.mark.parametrize(
    "text",
    [
        "a,dog\nb,cat\n",
        "id,breed\na,dog\nb,cat\n",
        "Foto,Tier\na.pgm,dog\nb.pgm,cat\n",
        "Pets, spring 2024\nSource,shelter\na.pgm,dog\nb.pgm,cat\n",
    ],
)
def test_a_heading_is_no_class_and_a_first_row_is_no_heading(text):
    tensorize(["a.pgm", "b.pgm"], text)
    assert (ids(), class_names()) == ([1, 0], ["cat", "dog"])


def test_classes_come_from_the_whole_table_so_subsets_agree():
    tensorize(["b.pgm"], "a.pgm,ant\nb.pgm,bee\nc.pgm,cat\n")
    assert (ids(), class_names()) == ([1], ["ant", "bee", "cat"])


def test_letters_may_differ_only_in_case():
    tensorize(["1.pgm", "2.pgm"], "1.pgm,a\n2.pgm,A\n")
    assert ids() == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row holds a name and a label"),
        ("a.pgm\nb.pgm\n", "no row holds a name and a label"),
        ("name,label\n", "it holds no rows of labels"),
        ("a.pgm,x\nb.pgm,x\n", "every label is 'x'; give --classes"),
        ("a.pgm,x\n./a.pgm,y\n", "line 2: a.pgm has the label 'y' here, and 'x' on line 1"),
        ('a.pgm,999\nb.pgm,"1,000"\n', "line 2: the comma in a number could mark decimals or"),
        ("a.pgm;1,000\nb.pgm;2,000\n", "line 1: the comma in a number could mark decimals or"),
        ("a.pgm;999\nb.pgm;1.000\n", "line 2: '1.000' could have decimals or thousands"),
        ("a.pgm,1.0\nb.pgm,0.25\n", "line 2: '0.25' is no class id; give --label-type float"),
        ("a.pgm;0,5\nb.pgm;NA\n", "line 1: '0,5' is no class id"),
        ("a.pgm 0 1 1\nb.pgm 1 0 1\n", "line 1: '0 1 1' is several numbers"),
        ("a.pgm,x\nb.pgm,y\nExported,May\n", "line 3: 'Exported' is no input, so this could be"),
        ("file,age,sex\na.pgm,3,f\n", "line 1: nothing here is called 'label'; say with --label-c"),
        ('{"file_name": "a.pgm", "text": "a cat"}', "line 1: nothing here is called 'label'"),
        (
            '{"file": "a.pgm", "label": 1}\n{"label": 2}',
            'line 2: the record has no name under "file',
        ),
        ('{"file": "a.pgm", "label": 1}\n{"file": b}', "line 2: not valid JSON"),
        ('{"file": "a.pgm", "label": [1, 2]}', 'line 1: "label" is a list; give --label-type'),
        ('[{"file": "a.pgm", "label": 1},\n', "line 2: the JSON is cut short"),
        ('{"a.pgm": 1\n"b.pgm": 2}', "line 2: not valid JSON"),
        ('{"info": {}, "images": []}', 'line 1: "info" is nested too deep for a label'),
        ('["a.pgm", "b.pgm"]', "line 1: this is no record"),
        ("a.pgm,x,1\nb.pgm,y,2\n", "line 1: which of its 3 cells"),
        ("name,label\na.pgm,x\nb.pgm,tench, Tinca\n", "line 3: 3 cells where 2 are due"),
        ("file,class,category\na.pgm,x,y\n", "line 1: both 'class' and 'category'"),
        ('name,label\na.pgm,"x\nb.pgm,y\n', "line 2: a quote is never closed"),
        ("a.pgm,1\nb.pgm,2\nc.pgm,3?\n", "line 3: '3?' is the only label that is not an integer"),
        ("a.pgm,cat\nb.pgm,dog\nc.pgm,Cat\n", "line 3: 'Cat' looks like 'cat' on line 1"),
        ("a.pgm,cat\nb.pgm,cat.\n", "line 2: 'cat.' looks like 'cat' on line 1"),
        ("Foto,Tier\na,cat\nb,dog\n", "line 1: 'Foto' is no input, so this could be a header"),
        (b"PK\x03\x04\x14\x00", "it is a workbook or an archive; save it as CSV"),
        ("a.pgm,x\n".encode("utf-16-le"), "line 1: a NUL byte"),
        ("a.pgm,x\nb.pgm,y".encode("utf-16")[:-1], "line 2: its UTF-16LE is damaged or cut short"),
    ],
)
def test_an_unclear_table_is_refused_before_any_output(text, message):
    assert f"labels.csv: {message}" in tensorize(["a.pgm", "b.pgm"], text, status=2)
    assert not os.path.exists("x.npy")


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "#N/A", "null"])
def test_a_gap_fails_its_item_and_leaves_the_others_integers(gap):
    tensorize(["a.pgm", "b.pgm", "c.pgm"], f"a.pgm,10\nb.pgm,{gap}\nc.pgm,9\n", status=3)
    assert ids() == [10, 9]
    assert failures() == {"b.pgm": "labels.csv: line 2: it has no label"}


def test_a_short_name_serves_only_where_it_fits_one_input():
    names = ["a.pgm", "a.pnm", "b.pgm", "none.pgm", "top.pgm", "x/c.pgm", "x/top.pgm", "y/d.pgm"]
    table = "name,label\na,1\nx/b.pgm,2\ny/b.pgm,3\nc,4\ntop.pgm,5\nx/d.pgm,6\n"
    tensorize(names, table, status=3)
    assert ids() == [5, 4]
    failed = failures()
    assert "line 2: a fits several inputs" in failed["a.pgm"]
    assert "line 2: a fits several inputs" in failed["a.pnm"]
    assert "line 3: x/b.pgm could mean it, and so could y/b.pgm on line 4" in failed["b.pgm"]
    assert "line 6: top.pgm fits several inputs" in failed["x/top.pgm"]
    assert failed["none.pgm"] == failed["y/d.pgm"] == "it has no label in labels.csv"


def test_a_table_in_another_encoding_matches_by_bytes_or_says_so():
    latin = os.fsdecode(b"\xe8.pgm")
    tensorize(["é.pgm", latin], "é.pgm,1\nè.pgm,2\n".encode("latin-1"), status=3)
    assert ids() == [2]
    assert "not UTF-8" in failures()["é.pgm"]


def test_a_long_table_with_one_base_name_throughout():
    table = "".join(f"{row}/1.pgm,{row % 1000}\n" for row in range(200_000))
    tensorize(["123456/1.pgm", "199999/1.pgm", "7/1.pgm"], table)
    assert ids() == [456, 999, 7]


@each_text(
    variants(["class_name"], [["dog"], ["sea lion"], ["cat"], ["bird"]])
    | {
        "ids": "id,name\n0,dog\n1,sea lion\n2,cat\n3,bird\n",
        "json-array": '["dog", "sea lion", "cat", "bird"]',
        "json-utf-16": ENCODINGS["utf-16-le"]('{"classes":\n["dog","sea lion","cat","bird"]}'),
    }
)
def test_a_class_list_in_any_dialect(text):
    tensorize(IN_FOLDERS, classes=text)
    assert (ids(), class_names()) == ([3, 2, 0], ["dog", "sea lion", "cat", "bird"])


def test_odd_class_names_keep_their_ids():
    names = ["[UNK]", "tench, Tinca tinca", ",", "#", '"', "-", "crane", "crane", "label", "cat"]
    tensorize(["cat/1.pgm"], classes="\n".join(names))
    assert (ids(), class_names()) == ([9], names)


def test_a_first_line_that_the_data_uses_is_a_class():
    tensorize(["label/1.pgm", "logo/1.pgm"], classes="label\nlogo\n")
    assert ids() == [0, 1]


def test_an_earlier_tensor_gives_its_classes_even_if_they_are_not_utf8():
    latin = os.fsdecode(b"caf\xe9")
    tensorize(["a/1.pgm", f"{latin}/1.pgm", "z\n/1.pgm"])
    assert class_names() == ["a", "caf\\xe9", "z\n"]
    os.remove("in/a/1.pgm")
    run("tensorize", "--labels", "dirs", "--classes", "x.npy.json", "in", "-o", "y.npy")
    assert np.load("y.labels.npy").tolist() == [1, 2]


def test_items_outside_the_class_list_fail():
    tensorize([*IN_FOLDERS, "loose.pgm"], classes="cat\ncat\ndog\n", status=3)
    assert ids() == [2]
    assert failures() == {
        "bird/1.pgm": "its class 'bird' is not in classes.txt",
        "cat/1.pgm": "its class 'cat' stands more than once in classes.txt",
        "loose.pgm": "it has no label, as it is in no class folder",
    }


def test_integer_labels_index_a_class_list():
    tensorize(["a.pgm", "b.pgm"], "a.pgm,1\nb.pgm,2\n", "cat\ndog\n", status=3)
    assert (ids(), class_names()) == ([1], ["cat", "dog"])
    assert "line 2: its label is 2, but the ids in classes.txt are 0 to 1" in failures()["b.pgm"]


def test_integer_labels_are_names_if_the_class_list_has_them():
    tensorize(["a.pgm", "b.pgm"], "a.pgm,1\nb.pgm,20\n", "20\n3\n1\n")
    assert ids() == [2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "it lists no classes"),
        ("sea lion\nlabel\nbird\ncat\ndog\n", "line 2: the file up to 'label' could be a heading"),
        ("Our pets\n\nbird\ncat\ndog\n", "line 1: the file up to 'Our pets' could be a heading"),
        ("id,name\n1.0,cat\n0.0,dog\n", "line 2: the id is 1.0 where 0 is due"),
        ("id,name\n1,cat\n2,dog\n", "line 2: the id is 1 where 0 is due"),
        ('{"shape": [1]}', 'it has no "classes" array'),
        ('{"classes": ["cat", 2]}', "class 1 is not a string"),
        ('{"classes": [\n"cat",\n', "line 3: the JSON is cut short"),
    ],
)
def test_a_bad_class_list_is_refused(text, message):
    assert f"classes.txt: {message}" in tensorize(IN_FOLDERS, classes=text, status=2)


@pytest.mark.parametrize("name", ["cat/1.pgm", "1.pgm"])
def test_fewer_than_two_class_folders_point_to_root(name):
    assert "--root" in tensorize([name], status=2)


RECORDS = [{"file_name": n, "n": {}, "label": a} for n, a in zip(NAMES, ANIMALS, strict=True)]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@each_text(
    {name: encode(JSON_LINES) for name, encode in ENCODINGS.items()}
    | {
        "padded": JSON_LINES.replace('"cat"', '" cat "', 1),
        "array": json.dumps(RECORDS, indent=2),
        "object": json.dumps(dict(zip(NAMES, ANIMALS, strict=True)), indent=2),
    }
)
def test_labels_as_json(text):
    assert "warning" not in tensorize(NAMES, text)
    assert (ids(), class_names()) == ([1, 0, 2, 0], ["cat", "sea lion", "Émeu"])


def test_a_record_without_the_first_ones_key_has_no_label():
    text = '{"id": 1, "label": 5}\n{"id": 2, "class": 6}\n{"id": 3, "label": null}\n'
    tensorize(["1.pgm", "2.pgm", "3.pgm"], text, status=3)
    assert ids() == [5]
    assert failures()["2.pgm"] == "labels.csv: line 2: it has no label"


def test_a_row_that_names_an_input_is_data_wherever_it_stands():
    tensorize(["a.pgm", "b.pgm", "total.pgm"], "a,ant\nb.pgm,bee\ntotal,cow\n")
    assert ids() == [0, 1, 2]


def test_rows_without_an_image_are_counted():
    messages = tensorize(["b.pgm"], "Title,May\nname,label\na.pgm,1\nb.pgm,2\nc.pgm,3\nTotal,6\n")
    assert "2 of its 3 rows have no image among the inputs, first a.pgm on line 3" in messages
    stream = Path(shutil.make_archive("set", "tar", "in")).read_bytes()
    assert "2 of its 3 rows" in run("stats", "--labels", "labels.csv", stdin=stream).stderr


@pytest.mark.parametrize("odd", ["NaN", "cat dog"])
def test_a_class_that_is_likely_none_or_several_draws_a_warning(odd):
    messages = tensorize(NAMES[:3], f"a.pgm,cat\nb b.pgm,dog\nc.pgm,{odd}\n")
    assert f"line 3: '{odd}' is taken for one class" in messages


def test_fractions_are_classes_if_the_list_has_them():
    tensorize(["a.pgm", "b.pgm"], "a.pgm,0.5\nb.pgm,1\n", "1\n0.5\n")
    assert ids() == [1, 0]


def test_integers_that_could_be_ids_or_names_are_refused():
    messages = tensorize(["a.pgm", "b.pgm"], "a.pgm,0\nb.pgm,1\n", "1\n2\n3\n", status=2)
    assert "line 2: '1' could be an id or the class of that name" in messages


@pytest.mark.parametrize("word", ["label", "name", "class id", "name, id"])
def test_a_class_called_like_a_header_moves_no_id(word):
    names = ["sea lion", word, "cat", "dog"]
    tensorize(["cat/1.pgm", "dog/1.pgm"], classes="\n".join(["class_name", *names]))
    assert (ids(), class_names()) == ([2, 3], names)
    tensorize(["sea lion/1.pgm"], classes="\n".join(names))
    assert (ids(), class_names()) == ([2, 3, 0], names)


def test_a_header_that_could_be_a_class_draws_a_warning():
    assert "'label' is taken for a header" in tensorize(IN_FOLDERS, None, "label\nbird\ncat\ndog")
    assert ids() == [0, 1, 2]


def test_a_class_folder_without_images_is_named_with_the_cause():
    save("in/bee/notes.txt", "")
    os.symlink("unmounted", "in/cow")
    messages = tensorize(["ant/1.pgm", "dog/1.pgm"])
    assert "in/bee: warning: the folder holds no images, so the class 'bee' gets no id" in messages
    assert "in/cow: warning: it is a link to nothing, so the class 'cow' gets no id" in messages
    assert ids() == [0, 1]
    assert "gets no id" not in tensorize([], classes="ant\nbee\ncow\ndog\n")
    assert ids() == [0, 3]


def test_an_empty_class_folder_is_named_when_it_is_an_input_of_its_own():
    tensorize(["ant/1.pgm", "dog/1.pgm"])
    os.mkdir("in/bee")
    line = "stats --labels dirs --root in in/ant in/bee in/dog"
    assert run(*line.split()).stderr.count("gets no id") == 1


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize(("root", "base"), [("in", ""), (".", "in")])
def test_an_empty_class_folder_in_an_archive_is_named(kind, root, base):
    tensorize(["ant/1.pgm", "dog/deep/1.pgm"])
    for folder in ["bee", "ant/empty", ".hidden"]:
        os.mkdir(f"in/{folder}")
    archive = shutil.make_archive("set", kind, root, base or None)
    messages = run("stats", "--labels", "dirs", Path(archive, base)).stderr
    assert "the folder holds no images, so the class 'bee'" in messages
    assert messages.count("warning") == 1


def test_a_forbidden_class_folder_fails_with_the_true_cause():
    """Root may read anything, so this runs a copy as an ordinary user."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        for folder in ["ant", "dog"]:
            save(f"{name}/in/{folder}/1.pgm", b"P5 1 1 255\n\x07")
        os.mkdir(f"{name}/in/bee", 0)
        command = [shutil.copy(IMGPRE, name), "stats", "--labels", "dirs", "in"]
        user = 65534 if os.getuid() == 0 else None
        result = subprocess.run(command, cwd=name, user=user, capture_output=True, check=False)
    assert result.returncode == 3
    assert b"in/bee: warning: it cannot be read: Permission denied, so the class" in result.stderr
    assert b"imgpre: bee: Permission denied" in result.stderr


def test_what_a_nas_keeps_for_itself_is_no_data():
    tensorize(
        ["@eaDir/x.pgm/t.pgm", "a/1.pgm", "a/@eaDir/1.pgm/t.pgm", "#recycle/1.pgm", "b/1.pgm"]
    )
    assert (ids(), class_names()) == ([0, 1], ["a", "b"])


def nfd(text):
    return unicodedata.normalize("NFD", text)


needs_utf8proc = pytest.mark.skipif(
    b"utf8proc" not in run("--version").stdout, reason="built without utf8proc"
)


@needs_utf8proc
@pytest.mark.parametrize(("on_disk", "in_table"), [(nfd, str), (str, nfd)])
def test_names_and_labels_match_across_unicodes_forms(on_disk, in_table):
    names = ["é.pgm", "ü/1한.pgm", "ü/2が.pgm"]
    table = in_table("é.pgm,Émeu\nü/1한.pgm,Zebu\n") + "2が.pgm,Émeu\n"
    assert "warning" not in tensorize(map(on_disk, names), table)
    assert (ids(), class_names()) == ([1, 0, 1], ["Zebu", "Émeu"])
    tensorize([], table, on_disk("Émeu\nZebu\n"))
    assert ids() == [0, 1, 0]


@needs_utf8proc
@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("sea lion", "sea\u00a0lion", "looks like 'sea lion'"),
        ("sea lion", "sea  lion", "looks like 'sea lion'"),
        ("cat", "\uff43at", "looks like 'cat'"),
        ("cat", "cat\u200b", "looks like 'cat'"),
        ("1\u00a0000", "2\u202f500", "grouped digits"),
    ],
)
def test_labels_that_only_look_alike_or_like_numbers_are_refused(first, second, message):
    assert message in tensorize(["a.pgm", "b.pgm"], f"a.pgm,{first}\nb.pgm,{second}\n", status=2)


@needs_utf8proc
def test_two_spellings_of_a_folder_are_one_class():
    messages = tensorize([nfd("é/1.pgm"), "f/1.pgm", "é/2.pgm"])
    assert ids() == [0, 1, 0]
    assert "spelt decomposed" in messages
    tensorize([], classes="f\né\n")
    assert ids() == [1, 0, 1]


def test_a_list_may_tell_apart_characters_that_unicode_calls_equal():
    tensorize(["a.pgm", "b.pgm"], "a.pgm,\u2126\nb.pgm,\u03a9\n", "\u03a9\n\u2126\n")
    assert ids() == [1, 0]


def test_the_sets_of_a_split_draw_a_warning_as_classes():
    assert "'train' and 'val' for classes" in tensorize(["train/cat/1.pgm", "val/cat/2.pgm"])
    assert "for classes" not in tensorize(["truck/1.pgm"])


def test_a_folder_is_no_list_of_classes():
    tensorize(IN_FOLDERS)
    result = run("tensorize", "--labels", "dirs", "--classes", "in", "in", "-o", "y.npy", status=2)
    assert "one class a line" in result.stderr
