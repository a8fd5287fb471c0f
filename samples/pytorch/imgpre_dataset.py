"""A Dataset that runs an imgpre chain on image files."""

import os
from collections.abc import Sequence

import torch
from libimgpre import ImgpreError  # first, since it finds the package
from torch.utils.data import Dataset

# isort: split
import imgpre.torch

__all__ = ["Chain", "ImageDataset", "ImgpreError"]

Path = str | os.PathLike[str]


class Chain:
    """Steps as typed on the command line. Threads may share it, and it can be pickled."""

    def __init__(self, text: str) -> None:
        self._chain = imgpre.torch.Chain(text)

    def __call__(self, path: Path) -> torch.Tensor:
        """C x H x W after tensorize; H x W x C without it, or with --layout nhwc."""
        x = self._chain(os.fsdecode(path))
        return x.unsqueeze(2) if x.dim() == 2 else x


class ImageDataset(Dataset[tuple[torch.Tensor, int]]):
    """Pairs of a preprocessed image and its label, from pairs of a path and a label."""

    def __init__(self, chain: str, items: Sequence[tuple[Path, int]]) -> None:
        self.chain = Chain(chain)
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        path, label = self.items[index]
        return self.chain(path), label
