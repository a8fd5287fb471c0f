"""What a loader gives."""

from typing import Any, NamedTuple

from ._arrays import Array
from ._named import Named

_OPTIONAL = ("labels", "masks", "boxes", "box_labels", "box_offsets")


class Batch(Named):
    """Arrays and lists by name, which are attributes too. A DataLoader can convert and pin it."""

    images: Array
    names: list[str]  # of each result's item
    suffixes: list[str]  # that tell an item's tiles and copies apart
    drawn: list[str]  # for a random chain, the plain steps that give each result again
    is_repeat: bool  # its items have had their turn, and it only evens out the parts

    # These are None unless they were asked for.
    labels: Array
    masks: Array
    boxes: Array
    box_labels: Array
    box_offsets: Array

    def __getattr__(self, name: str) -> Any:
        return self.get(name) if name in _OPTIONAL else super().__getattr__(name)


class Failure(NamedTuple):
    """An item that was left out."""

    name: str
    message: str
