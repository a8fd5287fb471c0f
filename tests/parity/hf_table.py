"""The manual's table of classes. To print it, run `python -m parity.hf_table` in tests/."""

import textwrap

from parity.hf_cases import CASES
from parity.hf_harness import backends_of


def heading(name):
    match = "Within 1e\\-4" if CASES[name].resizes_floats else "Exact"
    return f"{match}, with {' or '.join(backends_of(name))}"


def table():
    lines = [".Bl -tag -width Ds"]
    for group in sorted({heading(name) for name in CASES}):
        names = sorted((name for name in CASES if heading(name) == group), key=str.lower)
        lines += [f".It {group}", *textwrap.wrap(", ".join(names), 80)]
    return "\n".join([*lines, ".El\n"])


if __name__ == "__main__":
    print(table(), end="")
