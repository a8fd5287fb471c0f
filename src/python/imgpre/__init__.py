"""imgpre's chains in Python, with the pixels of the command line. See imgpre-python(3)."""

from ._chain import Chain, Sample
from ._errors import ArgumentError, DataError, Error, FileError, ImgpreWarning
from ._library import library as _c_library
from ._processor import Inputs, Processor

__all__ = [
    "ArgumentError",
    "Chain",
    "DataError",
    "Error",
    "FileError",
    "ImgpreWarning",
    "Inputs",
    "Processor",
    "Sample",
]
__version__: str = _c_library.imgpre_version().decode()
