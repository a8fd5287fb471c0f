#!/usr/bin/env python3
"""Writes the rows of Parquet files to standard output, as a tar that imgpre can read.

Each row becomes one WebDataset sample: KEY.jpg (or whatever its bytes are), and if asked for,
KEY.txt, KEY.cls, KEY.mask.png and KEY.json. Nothing is decoded, and little is held in memory.
"""

import argparse
import io
import json
import signal
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet
from PIL import Image

ROWS_AT_ONCE = 64

Row = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.parquet")
    parser.add_argument("--image", default="image", metavar="COLUMN", help="default: image")
    parser.add_argument("--text", metavar="COLUMN", help="a caption, for KEY.txt")
    parser.add_argument("--label", metavar="COLUMN", help="a class id, for KEY.cls")
    parser.add_argument("--mask", metavar="COLUMN", help="a mask, for KEY.mask.png")
    parser.add_argument("--json", metavar="COLUMN,...", help="columns to keep in KEY.json")
    arguments = parser.parse_args()
    arguments.json = arguments.json.split(",") if arguments.json else []
    return arguments


def read_rows(path: Path, columns: list[str]) -> Iterator[Row]:
    file: Any = pyarrow.parquet.ParquetFile(path)  # type: ignore[no-untyped-call, unused-ignore]
    names = file.schema_arrow.names
    for column in columns:
        if column not in names:
            raise ValueError(f"it has no column '{column}', only {', '.join(names)}")
    for batch in file.iter_batches(ROWS_AT_ONCE, columns=list(dict.fromkeys(columns))):
        yield from batch.to_pylist()


def image_bytes(cell: Any) -> bytes:
    """Hugging Face stores {"bytes", "path"}. A row without bytes gives an item that fails."""
    data = cell.get("bytes") if isinstance(cell, dict) else cell
    if data is not None and not isinstance(data, bytes):
        raise ValueError(f"an image's column holds {type(data).__name__}, and not a file's bytes")
    return data or b""


def extension_of(data: bytes) -> str:
    """imgpre goes by the bytes, and will say what is wrong with those that Pillow cannot name."""
    try:
        kind = Image.open(io.BytesIO(data)).format
    except OSError:
        kind = None
    return "jpg" if kind in (None, "JPEG", "MPO") else str(kind).lower()


def members_of(row: Row, arguments: argparse.Namespace) -> Iterator[tuple[str, bytes]]:
    if arguments.label and row[arguments.label] is not None:
        if not isinstance(row[arguments.label], int):
            raise ValueError(f"'{arguments.label}' holds no class ids; try --text or --json")
        yield "cls", b"%d" % row[arguments.label]
    image = image_bytes(row[arguments.image])
    yield extension_of(image), image
    if arguments.mask:
        yield "mask.png", image_bytes(row[arguments.mask])
    if arguments.text and row[arguments.text] is not None:
        yield "txt", str(row[arguments.text]).encode()
    if arguments.json:
        fields = {column: row[column] for column in arguments.json}
        yield "json", json.dumps(fields, ensure_ascii=False, default=str).encode()


def main() -> None:
    arguments = parse_arguments()
    named = [arguments.image, arguments.text, arguments.label, arguments.mask, *arguments.json]
    Image.MAX_IMAGE_PIXELS = None  # Only headers are read.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    count = 0

    # A failure leaves the tar without its end, which imgpre reports as cut short.
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        for path in arguments.files:
            try:
                for row in read_rows(path, [column for column in named if column]):
                    for ending, data in members_of(row, arguments):
                        member = tarfile.TarInfo(f"{count:09}.{ending}")
                        member.size = len(data)
                        tar.addfile(member, io.BytesIO(data))
                    tar.members.clear()  # type: ignore[attr-defined]
                    count += 1
            except (OSError, ValueError) as error:
                sys.exit(f"{path}: {error}")


if __name__ == "__main__":
    main()
