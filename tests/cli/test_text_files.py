"""Lists of paths and tables of numbers in any dialect, and the limits on text files."""

import io
import os
import resource

import numpy as np
import pytest

from support import IS_SANITIZED, apply, assert_same, run
from text_dialects import each_text, save, variants

LEVELS = np.arange(256, dtype=np.uint8).reshape(16, 16)
PATHS = ["b b.pgm", "sub/é.pgm", "a.pgm"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listed(paths, text, *options, status=0):
    """Which of `paths`, by position, the list names."""
    for position, path in enumerate(paths):
        save(path, b"P5 1 1 255\n" + bytes([position]))
    stdin = text.encode() if isinstance(text, str) else text
    result = run("tensorize", "--dtype", "u8", "-T", "-", *options, stdin=stdin, status=status)
    return np.load(io.BytesIO(result.stdout))[:, 0, 0, 0].tolist()


@each_text(
    variants(["path"], [[path] for path in PATHS])
    | {"windows": '".\\b b.pgm"\r\nsub\\é.pgm\r\na.pgm\r\n'}
)
def test_a_path_list_in_any_dialect(text):
    assert listed(PATHS, text) == [0, 1, 2]


def test_a_line_that_names_a_file_is_taken_as_it_is():
    paths = [b"path", b" lead", b"tail ", b'"quoted"', b"# 1", b"a,b;", b"caf\xe9", b"a\\b", b"---"]
    assert listed(paths, b"\n".join(paths)) == list(range(len(paths)))


def test_a_missing_first_path_is_reported_and_not_taken_for_a_title():
    assert listed(PATHS, "gone.pgm\na.pgm\n", status=3) == [2]


def test_a_missing_path_above_a_word_like_a_header_is_reported():
    assert listed(PATHS, "gone.pgm\nimage\na.pgm\n", status=3) == [2]


def test_a_column_of_paths_wins_over_one_of_names():
    assert listed(PATHS, "name,path\na.pgm,b b.pgm\n") == [0]


@pytest.mark.skipif(b"utf8proc" not in run("--version").stdout, reason="built without utf8proc")
def test_a_listed_path_may_be_in_unicodes_other_form():
    assert listed(["e\u0301.pgm", "\u00fc.pgm"], "u\u0308.pgm\n\u00e9.pgm\n") == [1, 0]


def test_nul_separated_paths_are_any_bytes():
    paths = [b"\xff\xfea", b"two\nlines", b"cr\r"]
    assert listed(paths, b"\0".join(paths) + b"\0", "-0") == [0, 1, 2]


@pytest.mark.parametrize(
    ("stdin", "options", "message"),
    [(b"a.pgm\0b.pgm\0", [], "needs -0"), (b"a.pgm\nb.pgm\n", ["-0"], "leave out -0")],
)
def test_the_wrong_kind_of_list_names_the_option(stdin, options, message):
    result = run("tensorize", "-T", "-", *options, "-o", "x.npy", stdin=stdin, status=None)
    assert result.returncode != 0
    assert message in result.stderr


def through_table(text):
    save("table.csv", text)
    return apply("lut --table table.csv", LEVELS)


def curve(levels, results):
    return np.rint(np.interp(LEVELS, levels, results)).astype(np.uint8)


@each_text(
    variants(["in", "out"], [[0, 10.25], [100, 210.25], [255, 55.25]])
    | {
        "decimal-commas": "In;Out\n0;10,25\n100;210,25\n255;55,25\n",
        "decimal-commas-quoted": '0,"10,25"\n100,"210,25"\n255,"55,25"\n',
        "decimal-commas-tabs": "0\t10,25\n100\t210,25\n255\t55,25\n",
        "decimal-commas-spaces": "0 10,25\n100 210,25\n255 55,25\n",
        "aligned": "    0     10.25\n  100\t 210.25\n  255     55.25\n",
        "exponents": "0e0 1.025e+01\n1E2 2.1025e+02\n2.55e2 5.525e+01\n",
        "other-words": "Kurve 2024\nStufe,Wert\n0,10.25\n100,210.25\n255,55.25\n",
        "index-column": ",in,out\n0,0,10.25\n1,100,210.25\n2,255,55.25\n",
        "units": "in,out\n(level),(level)\n0,10.25\n100,210.25\n255,55.25\n",
    }
)
def test_a_curve_in_any_dialect(text):
    assert_same(through_table(text), curve([0, 100, 255], [10.25, 210.25, 55.25]))


@each_text(
    variants(["value"], [[0], [85.25], [170.25], [255]])
    | {"decimal-commas": "0\n85,25\n170,25\n255\n", "named": "Value\n0,0\n85,25\n170,25\n255,0\n"}
)
def test_one_column_in_any_dialect(text):
    assert_same(through_table(text), curve([0, 85, 170, 255], [0, 85.25, 170.25, 255]))


def test_pairs_of_integers_are_two_columns():
    assert_same(through_table("0,5\n85,90\n255,90\n"), curve([0, 85, 255], [5, 90, 90]))


def test_a_header_orders_the_colours():
    save("table.csv", "index,Blue,Green,Red\n0,3,2,9\n1,3,2,9\n")
    assert apply("lut --colormap table.csv", LEVELS)[0, 0].tolist() == [9, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("in,out\n", "it holds no rows of numbers"),
        ("0,1O\n128,5\n255,9\n", "line 1: '1O' is not a number"),
        ("NaN,0\n128,5\n255,9\n", "line 1: 'NaN' is not a number"),
        ("value\nabout 0\n128\n255\n", "line 2: 'about 0' is not a number"),
        ("in,out\n0,0\n128,\n", "line 3: column 2 is empty"),
        ("0,0\n128\n255,255\n", "line 2: the count of numbers is 1 here, and 2 in the rows above"),
        ("in,out\n0,0,5\n", "line 2: 3 cells under a header of 2"),
        ("0\t0\n255\t65,535\n", "line 2: the comma in a number could mark decimals or thousands"),
        ("0;0\n255;65,535\n", "line 2: the comma in a number could mark decimals or thousands"),
        ("0,0\nin,out\n128,5\n255,9\n", "line 1: these numbers stand above the header"),
        ("0 7\n128,5\n255,9\n", "line 1: these numbers stand above the header, or are parted"),
        ("in,out,out\n0,0,1\n255,9,8\n", "line 1: two columns are called 'out'"),
        ("0;0,5\n255;1.000\n", "line 1: a number has a comma, and one on line 2 a point"),
    ],
)
def test_an_unclear_table_is_refused(text, message):
    save("table.csv", text)
    assert f"table.csv: {message}" in run("lut", "--table", "table.csv", status=2).stderr


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))


@pytest.mark.parametrize(
    ("command", "start", "size", "message"),
    [
        ("tensorize --labels", b"a", 3 << 30, "it is past the limit of 2048 MB"),
        ("tensorize --labels", b"a", 1 << 30, "line 1: a NUL byte"),
        ("tensorize --labels dirs --classes", b"a", 65 << 20, "it is past the limit of 64 MB"),
        ("tensorize --hf-config", b"{", 65 << 20, "it is past the limit of 64 MB"),
        ("tensorize --hf-config", b"[" * 5000, 5000, "line 1: the JSON is nested past the limit"),
        ("tensorize --labels", b'{"a":' + b"[" * 5000, 5005, "line 1: the JSON is nested past"),
        (
            "tensorize --labels",
            b'[{"a":"' + b"x" * 2**21,
            2**21,
            "line 1: it is past the limit of 1",
        ),
        ("lut --table", b"1 " * 600_000, 1_200_000, "line 1: it is past the limit of 1 MB"),
    ],
    ids=["labels", "binary", "classes", "json", "nesting", "label-nesting", "record", "line"],
)
def test_a_refusal_at_a_limit_names_it_at_once(command, start, size, message):
    save("big", start)
    os.truncate("big", size)
    save("in/a/1.pgm", b"P5 1 1 255\n\x07")
    arguments = [*command.split(), "big", "in", "-o", "x.npy"]
    assert f"big: {message}" in run(*arguments, status=2, preexec_fn=cap_memory_and_time).stderr
