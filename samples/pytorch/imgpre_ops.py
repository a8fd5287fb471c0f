"""Importing this registers torch.ops.imgpre.group_norm and .bicubic, as imgpre.torch does."""

from libimgpre import ImgpreError  # first, since it finds the package

# isort: split
from imgpre.torch import bicubic, group_norm

__all__ = ["ImgpreError", "bicubic", "group_norm"]
