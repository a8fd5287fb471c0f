"""One table, written in the ways that people and their tools write tables."""

import codecs
from pathlib import Path

import pytest


def save(name, content):
    path = Path(name.decode(errors="surrogateescape") if isinstance(name, bytes) else name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def each_text(by_name):
    return pytest.mark.parametrize("text", by_name.values(), ids=by_name.keys())


def write(rows, separator=",", quote=""):
    return "".join(separator.join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in rows)


# Each turns plain text into the bytes of a file that says the same.
ENCODINGS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-line-end": lambda text: text.rstrip("\n").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "trailing-spaces": lambda text: text.replace("\n", " \t\n").encode(),
}


def layouts(header, rows):
    """Texts that hold the same table, by name. It may have one column."""
    table = [header, *rows]
    return {
        "no-header": write(rows),
        "semicolons": write(table, ";"),
        "semicolons-no-header": write(rows, ";"),
        "tabs": write(table, "\t"),
        "tabs-no-header": write(rows, "\t"),
        "quotes": write(table, quote='"'),
        "spaces-after-commas": write(table, ", "),
        "capitals": write([[word.upper() for word in header], *rows]),
        "title": "Exported from the archive\n\n" + write(table),
        "title-with-comma": "Batch of May, second try\n" + write(table, ";"),
        "comment": "# made by a script\n" + write(table),
        "excel-hint": "sep=;\n" + write(table, ";"),
        "empty-cells": write([*row, "", ""] for row in [header, [""] * len(header), *rows]),
        "rule": write([header, ["---"] * len(header), *rows]),
        "code-fence": f"```csv\n{write(table)}```\n",
        "reversed": write(row[::-1] for row in table),
        "extra-column": write([[*header, "notes"], *([*row, '"fine, seen"'] for row in rows)]),
    }


def variants(header, rows):
    """Every encoding and layout of a table, by name."""
    plain = write([header, *rows])
    return {name: encode(plain) for name, encode in ENCODINGS.items()} | layouts(header, rows)
