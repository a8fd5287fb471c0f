"""imgpre's chains in Python, with the pixels of the command line. See imgpre-python(3)."""

from ._batch import Batch, Failure
from ._chain import Chain, Sample
from ._errors import ArgumentError, DataError, Error, FileError, ImgpreWarning
from ._library import library as _c_library
from ._loader import Loader
from ._processor import Inputs, Processor

__all__ = [
    "ArgumentError",
    "Batch",
    "Chain",
    "DataError",
    "Error",
    "Failure",
    "FileError",
    "ImgpreWarning",
    "Inputs",
    "Loader",
    "Processor",
    "Sample",
]
__version__: str = _c_library.imgpre_version().decode()
