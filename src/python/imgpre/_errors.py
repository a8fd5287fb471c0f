"""The exceptions, and which of them each status of imgpre.h becomes."""

import errno
import os
from collections import Counter

_MOST_NAMED_WARNINGS = 10


class Error(RuntimeError):
    """Any failure that the library reports. The message names the cause."""


class ArgumentError(Error, ValueError):
    """A chain, an option or an argument is invalid."""


class DataError(Error, ValueError):
    """An input is damaged, of a kind that is not read, past a limit, or unfit for a step."""


class FileError(Error, OSError):
    """Reading failed. If the file does not exist, this is a FileNotFoundError too."""


class ImgpreWarning(UserWarning):
    """What the command would print as a warning."""


class WarningTexts:
    """Names only the first images that have one warning. Python shows a repeated text once."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def of(self, name: str | None, message: str) -> str:
        self._counts[message] += 1
        is_named = name and self._counts[message] <= _MOST_NAMED_WARNINGS
        return f"{name}: {message}" if is_named else message


class _MissingFileError(FileError, FileNotFoundError):
    pass


class _OutOfMemoryError(Error, MemoryError):
    pass


_KINDS: dict[int, type[Error]] = {
    1: DataError,
    2: DataError,
    3: DataError,
    4: DataError,
    5: _OutOfMemoryError,
    6: FileError,
    161001: ArgumentError,
    161002: ArgumentError,
}


def error_for(status: int, message: str) -> Error:
    kind = _KINDS.get(status, Error)
    if kind is FileError and message.endswith(os.strerror(errno.ENOENT)):
        kind = _MissingFileError
    return kind(message)
