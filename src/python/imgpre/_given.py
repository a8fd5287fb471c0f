"""Items that Python gives to the loader: the bytes of image files, perhaps each with a label."""

import array
import itertools
import os
import tempfile
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError
from ._labels import as_labels

_NOTHING = object()


def unpack(item: Any) -> tuple[Array, Any]:
    """An item's bytes, and its label or None."""
    label = None
    if isinstance(item, tuple) and len(item) == 2:
        item, label = item
    if hasattr(item, "as_py"):  # a cell of an Arrow column
        item = item.as_py()
    if isinstance(item, Mapping) and "bytes" in item:  # as Hugging Face stores an image
        item = item["bytes"]
    if isinstance(item, np.ndarray) and item.ndim != 1:
        raise TypeError("a loader takes the bytes of image files, not arrays of pixels")
    try:
        # An empty cell fails as an empty file does.
        return np.frombuffer(b"" if item is None else item, np.uint8), plain(label)
    except TypeError:
        raise TypeError(f"an item is bytes or (bytes, label), not {type(item).__name__}") from None


def plain(value: Any) -> Any:
    return value.as_py() if hasattr(value, "as_py") else value


def peek(source: Iterable[Any]) -> tuple[list[Any], Iterable[Any]]:
    """A list of its first item, if it has one, and what stands for the source from now on."""
    iterator = iter(source)
    head = list(itertools.islice(iterator, 1))
    return head, itertools.chain(head, iterator) if iterator is source else source


class Spool:
    """An iterable's items in a file with no name, from which any one can be read."""

    def __init__(self, source: Iterable[Any]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends = array.array("q", [0])
        self._labels = []
        for data, label in map(unpack, source):
            self._ends.append(self._ends[-1] + self._file.write(data.data))
            self._labels.append(label)
        self._file.flush()

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, ([self[index] for index in range(len(self))],)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, index: int) -> tuple[bytes, Any]:
        start, end = self._ends[index : index + 2]
        return os.pread(self._file.fileno(), end - start, start), self._labels[index]


class Given:
    """A source of items. Unless it has a `count`, they can be had only in order."""

    def __init__(self, source: Any, label_count: int | None = None) -> None:
        is_indexed = hasattr(source, "__len__") and hasattr(source, "__getitem__")
        self.count = len(source) if is_indexed else None
        self.source = getattr(source, "iloc", source)  # pandas looks a plain index up by label
        self._label_count = label_count
        self._is_used_up = False
        if self.count is not None:
            self._check_count(self.count)

    def _check_count(self, count: int) -> None:
        if self._label_count not in (None, count):
            raise ArgumentError(f"there are {self._label_count} labels for {count} items")

    def _checked(self, items: Iterator[Any]) -> Iterator[Any]:
        count = 0
        for count, item in enumerate(items, 1):
            if self._label_count is not None and count > self._label_count:
                raise ArgumentError(f"there are more items than the {self._label_count} labels")
            yield item
        self._check_count(count)

    def start_over(self) -> Iterator[Any]:
        if self._is_used_up:
            raise ArgumentError(
                "an iterator lasts for one epoch; give a list, or an object with __iter__"
            )
        iterator: Iterator[Any] = iter(self.source)
        self._is_used_up = iterator is self.source
        return self._checked(iterator)


class Reading:
    """One epoch's way through the items. It keeps their labels until their batches come."""

    def __init__(self, given: Given) -> None:
        self._source = given.source
        self._rest = enumerate(given.start_over()) if given.count is None else None
        self._labels: deque[tuple[int, Any]] = deque()

    def find(self, index: int) -> Array | None:
        """None past the end."""
        if self._rest is None:
            item = self._source[index]
        else:
            item = next((item for at, item in self._rest if at == index), _NOTHING)
            if item is _NOTHING:
                return None
        data, label = unpack(item)
        if label is not None:
            self._labels.append((index, label))
        return data

    def forget_labels(self) -> None:
        self._labels.clear()

    def take_labels(self, names: list[str]) -> Array | None:
        """Results come in the order in which their items were asked for."""
        if not self._labels:
            return None
        labels = []
        for index in map(int, names):
            while self._labels and self._labels[0][0] != index:
                self._labels.popleft()
            if not self._labels:
                raise ArgumentError(f"item {index} has no label, as others have")
            labels.append(self._labels[0][1])
        return as_labels(labels)
