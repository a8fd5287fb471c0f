"""The exceptions, and which of them each status of imgpre.h becomes."""

import errno
import os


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
