"""A loader's arguments as the words of a command line."""

import contextlib
import glob
import json
import operator
import os
import pathlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._errors import ArgumentError

_IN_PLACE_OF_DATALOADERS = {
    "num_workers": "threads",
    "pin_memory": "allocate",
    "prefetch_factor": "prefetch",
}


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def expand_pattern(path: Any) -> list[str]:
    """As a shell would, but for a name that exists as it is."""
    text = os.fsdecode(path)
    return [text] if os.path.lexists(text) else sorted(glob.glob(text)) or [text]


def unless_default(number: int, default: int) -> int | None:
    """The chain may hold the option, which a default must not override."""
    return None if operator.index(number) == default else int(number)


def keep_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that can be read again and pickled, whatever iterables the caller gave."""
    for name, ours in _IN_PLACE_OF_DATALOADERS.items():
        if name in options:
            raise ArgumentError(f"{name} is a DataLoader's argument; a Loader has {ours}")
    return {name: _keep(name, value) for name, value in options.items()}


def _keep(name: str, value: Any) -> Any:
    if isinstance(value, set | frozenset | Mapping):
        raise TypeError(f"{name} takes a list, in order, not a {type(value).__name__}")
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return [str(part) for part in value] if is_list else value


@contextlib.contextmanager
def option_words(options: Mapping[str, Any]) -> Iterator[list[str]]:
    """The library reads classes only from a file, which lasts as long as the block."""
    with contextlib.ExitStack() as stack:
        if isinstance(options.get("classes"), list):
            path = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()), "classes.json")
            # Bytes that are not UTF-8 are spelt as in a sidecar.
            names = [os.fsencode(n).decode(errors="backslashreplace") for n in options["classes"]]
            path.write_text(json.dumps({"classes": names}))
            options = {**options, "classes": path}
        yield [
            _word(name, value)
            for name, value in options.items()
            if value is not None and value is not False
        ]


def _word(name: str, value: Any) -> str:
    word = "--" + name.replace("_", "-")
    if value is True:
        return word
    if isinstance(value, list):
        value = ",".join(value)
    return f"{word}={os.fsdecode(value) if is_path(value) else value}"
