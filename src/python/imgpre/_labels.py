"""Labels that Python gives to the loader."""

import os
from typing import Any

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError


def as_labels(values: Any) -> Array:
    """Python's floats become f32, like those of a table."""
    labels = np.asarray(values)
    if labels.ndim == 0:
        raise TypeError(f'labels are "dirs", a table or a sequence, not {type(values).__name__}')
    is_double = labels.dtype == np.float64 and not hasattr(values, "dtype")
    return labels.astype(np.float32) if is_double else labels


class LabelRows:
    """Finds a path's label. Below `root`, no two files have one name."""

    def __init__(self, labels: Array, paths: list[str], root: Any) -> None:
        if len(labels) != len(paths) or any(map(os.path.isdir, paths)):
            raise ArgumentError(f"{len(labels)} labels need as many paths, each of one image")
        whole_paths = [os.path.abspath(path) for path in paths]
        self.root = root or os.path.commonpath([os.path.dirname(path) for path in whole_paths])
        may_be_nan = labels.dtype.kind == "f"
        self._rows: dict[str, int] = {}
        for row, path in enumerate(whole_paths):
            first = self._rows.setdefault(os.path.relpath(path, self.root), row)
            if first != row and not np.array_equal(labels[first], labels[row], may_be_nan):
                raise ArgumentError(f"{paths[row]} is listed twice, with different labels")

    def row_of(self, name: str) -> int:
        if name not in self._rows:
            raise ArgumentError(f"{name} has no label, as it is only one of its file's images")
        return self._rows[name]
