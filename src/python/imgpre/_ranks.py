"""What PyTorch knows of this process's place among others. Nothing here imports it."""

import ctypes
import multiprocessing
import os
import sys
from multiprocessing.context import get_spawning_popen
from typing import Any


def worker_turn() -> tuple[int, int] | None:
    """In a DataLoader's worker, its number and how many there are."""
    data = sys.modules.get("torch.utils.data")
    info = data and data.get_worker_info()
    return (info.id, info.num_workers) if info else None


def resolve_part(part: str | None) -> str | None:
    """A process group knows its ranks even if no launcher has set any variable."""
    group = sys.modules.get("torch.distributed")
    if part == "auto" and group and group.is_available() and group.is_initialized():
        return f"{group.get_rank()}/{group.get_world_size()}"
    return part


def register_dataset(kind: type) -> None:
    """Lets a DataLoader take instances of this class as they are."""
    if data := sys.modules.get("torch.utils.data"):
        data.IterableDataset.register(kind)


class EpochNumber:
    """A DataLoader's persistent workers keep their first copy of a loader, but must follow this."""

    def __init__(self, number: int) -> None:
        self._own = number
        self._shared: Any = multiprocessing.RawValue(ctypes.c_uint64, number)
        self._writer = os.getpid()

    def __getstate__(self) -> tuple[int, Any]:
        # Shared memory can be pickled only for a process that is being started.
        return self._own, self._shared if get_spawning_popen() else None

    def __setstate__(self, state: tuple[int, Any]) -> None:
        EpochNumber.__init__(self, state[0])
        if state[1] is not None:
            self._shared, self._writer = state[1], 0

    def get(self) -> int:
        return int(self._shared.value) if worker_turn() else self._own

    def set(self, number: int) -> None:
        if self._writer == os.getpid():
            self._own = self._shared.value = number
        else:
            EpochNumber.__init__(self, number)
