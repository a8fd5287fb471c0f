"""The manual's table of classes. To print it, run `python -m parity.hf_table` in tests/."""

from parity.hf_cases import CASES
from parity.hf_harness import ENDINGS, backends_of


def table():
    lines = ['.Bl -column "PromptDepthAnything" "within 1e\\-4" "within 1e\\-4"']
    lines.append(".It Sy Class Ta Sy pillow Ta Sy torchvision")
    for name in sorted(CASES, key=str.lower):
        match = "within 1e\\-4" if CASES[name].resizes_floats else "exact"
        cells = [match if backend in backends_of(name) else "none" for backend in ENDINGS]
        lines.append(f".It \\&{name} Ta {' Ta '.join(cells)}")
    return "\n".join([*lines, ".El\n"])


if __name__ == "__main__":
    print(table(), end="")
