"""imgpre's chains in Python, with the pixels of the command line. See imgpre-python(3)."""

from ._errors import ArgumentError, DataError, Error, FileError
from ._library import library as _c_library

__all__ = [
    "ArgumentError",
    "DataError",
    "Error",
    "FileError",
]
__version__: str = _c_library.imgpre_version().decode()
