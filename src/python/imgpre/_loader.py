"""Batches for training."""

import ctypes
import io
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _epoch
from ._arrays import U8, Array
from ._batch import Batch, Failure
from ._epoch import PLACE_KEYS, CBatch, Epoch, LoaderInfo, Place
from ._errors import ArgumentError, DataError, ImgpreWarning, WarningTexts
from ._given import Given, Reading, Spool, peek
from ._labels import LabelRows, as_labels
from ._library import Handle, c_text, check_threads, check_uint64, library
from ._memory import Recycler
from ._options import expand_pattern, is_path, keep_options, option_words, unless_default
from ._ranks import EpochNumber, register_dataset, resolve_part, worker_turn
from ._sources import Path

_ALONE = (0, 1)
_REPEATED_EPOCH = (
    "this epoch has the same order and draws as the last; call loader.set_epoch(number) before each"
)


class Loader:
    """Makes batches ahead, in threads of its own. Each iteration is an epoch.

    `source` is a folder, an archive, a pattern such as "shards/*.tar" or a .txt list of files; or
    an iterable of paths or of image files' bytes, each perhaps paired with a label. `options` are
    the command's, such as masks="DIR", classes=other.classes or strict=True. `allocate` gives so
    many bytes for an array. Call set_epoch before each epoch, for a new order and new draws.
    """

    classes: list[str]  # their names, by id
    failures: list[Failure]  # of the latest epoch, so far

    def __init__(
        self,
        source: Path | Iterable[Any],
        chain: str,
        *,
        batch_size: int = 1,
        labels: Path | Sequence[Any] | Array | None = None,
        shuffle: bool = False,
        seed: int = 0,
        threads: int | None = None,
        part: str | None = None,
        drop_last: bool = False,
        prefetch: int = 2,
        allocate: Callable[[int], Any] | None = None,
        **options: Path | float | Iterable[Any] | None,
    ) -> None:
        self._chain, self._allocate = chain, allocate
        self._options: dict[str, Any] = {
            "batch_size": unless_default(batch_size, 1),
            "shuffle": bool(shuffle),
            "seed": unless_default(seed, 0),
            "jobs": None if threads is None else check_threads(threads),
            "part": resolve_part(part),
            "drop_last": bool(drop_last),
            "prefetch": unless_default(prefetch, 2),
            **keep_options(options),
        }
        self._take_source(source, labels)
        self._epoch = EpochNumber(0)
        self._start_afresh()
        self._has_set_epoch = False
        self._varied_epoch: int | None = None  # the latest that ended, if it shuffled or drew
        self.failures = []

        info = self._open()
        self.classes = _texts(info.classes, info.class_count)
        for line in os.fsdecode(info.warnings or b"").splitlines():
            warnings.warn(line, ImgpreWarning, stacklevel=2)
        if info.reads_headers:
            len(self)  # now, for all the workers that may be forked

    def _take_source(self, source: Any, labels: Any) -> None:
        if isinstance(source, bytes | bytearray | Mapping | io.IOBase):
            raise TypeError(f"a source is a path or an iterable, not {type(source).__name__}")
        if isinstance(source, set | frozenset):
            source = sorted(source)  # as each process would have an order of its own
        head, source = peek(expand_pattern(source) if is_path(source) else source)
        has_paths = all(map(is_path, head))
        if any(map(_is_labelled_path, head)):
            if labels is not None:
                raise ArgumentError("the paths come with labels, so give no others")
            source, labels = zip(*source, strict=True)
            has_paths = True
        self._paths = [os.fsdecode(path) for path in source] if has_paths else []
        self._source = None if has_paths else source
        if len(self._paths) == 1 and self._paths[0].lower().endswith(".txt"):
            self._options["files_from"] = self._paths.pop()
        self._take_labels(labels)

    def _take_labels(self, labels: Any) -> None:
        self._labels: Array | None = None
        self._label_row: Callable[[str], int] = int  # of an item's name
        if labels is None or is_path(labels):
            self._options["labels"] = labels
            return
        self._labels = as_labels(labels)
        if self._source is None:
            rows = LabelRows(self._labels, self._paths, self._options.get("root"))
            self._options["root"], self._label_row = rows.root, rows.row_of

    def _open(self) -> LoaderInfo:
        label_count = None if self._labels is None else len(self._labels)
        self._given = None if self._source is None else Given(self._source, label_count)
        try:
            self._handle = self._new_handle()
        except DataError:
            if self._given is None or self._given.count is not None:
                raise
            # The options need any item at any time.
            self._given = Given(Spool(self._given.source), label_count)
            self._handle = self._new_handle()
            if isinstance(self._source, Iterator):  # it is used up, so a pickle needs the copy
                self._source = self._given.source

        register_dataset(Loader)
        info: LoaderInfo = library.imgpre_loader_describe(self._handle).contents
        self._fingerprint = f"{info.fingerprint:016x}"
        self._memory = Recycler()
        self._counted: tuple[int, int] | None = None  # an epoch, and its batches
        return info

    def _new_handle(self) -> Handle:
        options = self._options.copy()
        if self._given:
            options |= {"items": self._given.count, "stream": self._given.count is None}
        with option_words(options) as words:
            texts = [c_text(word) for word in [*words, "--", *self._paths]]
            listed = (ctypes.c_char_p * (len(texts) + 1))(*texts)
            return Handle("imgpre_loader_new", "imgpre_loader_free", c_text(self._chain), listed)

    def __getstate__(self) -> dict[str, Any]:
        made_anew = ("_handle", "_given", "_memory")
        return {name: value for name, value in vars(self).items() if name not in made_anew}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._chain!r}>"

    def set_epoch(self, epoch: int) -> None:
        """Picks the shuffle and the draws of the iterations to come."""
        epoch = check_uint64("epoch", epoch)
        self._epoch.set(epoch)
        self._has_set_epoch = True
        if not (self._resumes and self._state["epoch"] == epoch):
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._state = dict.fromkeys(PLACE_KEYS, 0) | {"epoch": self._epoch.get(), "workers": 1}
        self._resumes = False

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch that was given, in plain numbers and texts."""
        return {**self._state, "fingerprint": self._fingerprint}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Sets the epoch, and has the next iteration go on from that place."""
        if any(key not in state for key in self.state_dict()):
            raise ArgumentError("this is no state_dict of a loader")
        if state["fingerprint"] != self._fingerprint:
            raise ArgumentError(
                "the state is of a loader with other items, or another chain, seed, batch size or "
                "number of parts; to start its epoch again, call set_epoch(state['epoch'])"
            )
        self._state = {key: check_uint64(key, state[key]) for key in self._state}
        self._epoch.set(self._state["epoch"])
        self._resumes = True

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        """The epoch's batches. Unless there are parts, items that fail can make them fewer."""
        if self._given and self._given.count is None:
            raise TypeError("the loader has no length, as its source has none")
        number = self._epoch.get()
        if not self._counted or self._counted[0] != number:
            epoch, _ = self._start(Place(number), _ALONE)
            try:
                self._counted = number, int(epoch.next().number)
            finally:
                epoch.close()
        return self._counted[1]

    def _start(self, place: Place, turn: tuple[int, int]) -> tuple[Epoch, Reading]:
        reading = Reading(self._given or Given(()))
        return Epoch(self._handle, place, turn, self._new_block, reading.find), reading

    def _new_block(self, size: int) -> Array:
        if not self._allocate:
            return self._memory.empty([size], U8)
        memory = self._allocate(size)
        block = np.frombuffer(memory.numpy() if hasattr(memory, "numpy") else memory, np.uint8)
        if block.size < size or not block.flags.writeable:
            raise ArgumentError(f"allocate must give {size} bytes or more that can be written")
        return block[:size]

    def __iter__(self) -> Iterator[Batch]:
        turn = worker_turn() or _ALONE
        if not (self._has_set_epoch or self._resumes) and self._varied_epoch == self._epoch.get():
            warnings.warn(_REPEATED_EPOCH, ImgpreWarning, stacklevel=2)
        if not self._resumes or self._state["epoch"] != self._epoch.get():
            self._start_afresh()
        elif self._state["batch"] and self._state["workers"] != turn[1]:
            raise ArgumentError(
                f"the state is of one process among {self._state['workers']}, and there are now "
                f"{turn[1]}; each of a DataLoader's workers has a state of its own"
            )
        self._resumes = False
        self.failures = []
        place = Place(*(self._state[key] for key in PLACE_KEYS))
        return self._batches(*self._start(place, turn), place, turn)

    def _batches(
        self, epoch: Epoch, reading: Reading, place: Place, turn: tuple[int, int]
    ) -> Iterator[Batch]:
        texts = WarningTexts()
        varies = self._options["shuffle"]
        try:
            while True:
                if epoch.is_inherited:
                    epoch, reading = self._start(place, turn)
                event = epoch.next()
                if event.kind == _epoch.END:
                    self._varied_epoch = place.epoch if varies else None
                    return
                if event.kind == _epoch.COUNT:
                    reading.forget_labels()  # of the items whose headers were read
                    if turn == _ALONE:
                        self._counted = place.epoch, event.number
                elif event.kind == _epoch.BATCH:
                    place = Place.from_buffer_copy(event.place)
                    self._state = {key: getattr(place, key) for key in PLACE_KEYS}
                    self._state["workers"] = turn[1]
                    varies = varies or bool(event.batch.contents.drawn[0])
                    yield self._make_batch(event.batch.contents, epoch, reading)
                elif event.kind in (_epoch.FAILURE, _epoch.WARNING):
                    self._tell(event, texts)
        finally:
            epoch.close()

    def _tell(self, event: _epoch.Event, texts: WarningTexts) -> None:
        name, message = os.fsdecode(event.name or b""), os.fsdecode(event.message)
        if event.kind == _epoch.FAILURE:
            self.failures.append(Failure(name, message))
            message = f"left out: {message}"
        warnings.warn(texts.of(name, message), ImgpreWarning, stacklevel=3)

    def _make_batch(self, made: CBatch, epoch: Epoch, reading: Reading) -> Batch:
        batch = Batch(epoch.take_arrays(made), is_repeat=made.is_repeat)
        for key in ("names", "suffixes", "drawn"):
            batch[key] = _texts(getattr(made, key), made.size)
        labels = reading.take_labels(batch.names)
        if self._labels is not None:
            labels = self._labels[[self._label_row(name) for name in batch.names]]
        if labels is not None:
            batch["labels"] = labels
        return batch


def _is_labelled_path(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and is_path(item[0])


def _texts(pointers: Any, count: int) -> list[str]:
    return [os.fsdecode(text) for text in pointers[:count]]
