"""imgpre in PyTorch. Importing this registers torch.ops.imgpre.group_norm and .bicubic.

They are for inference on the CPU.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from . import _chain
from ._arrays import BF16, Array
from ._errors import ArgumentError
from ._sources import Source
from ._tensors import Bicubic, GroupNorm, describe, run_operator

__all__ = ["Chain", "bicubic", "group_norm"]


def _to_tensor(array: Array, dtype: int) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.view(torch.bfloat16) if dtype == BF16 else tensor


class Chain(_chain.Chain):
    """An imgpre.Chain whose calls give tensors, as a torchvision transform's do."""

    def __call__(  # type: ignore[override]
        self,
        source: Source,
        *,
        seed: int | None = None,
        epoch: int | None = None,
        key: str | int | None = None,
    ) -> Tensor:
        sample, dtype = self._run(source, seed, epoch, key, is_whole=False)
        return _to_tensor(sample.image, dtype)


def _empty_like(x: Tensor, shape: Sequence[int]) -> Tensor:
    """Keeps channels last if x has them there, as PyTorch's own operators do."""
    is_last = not x.is_contiguous() and x.is_contiguous(memory_format=torch.channels_last)
    layout = torch.channels_last if is_last else torch.contiguous_format
    return torch.empty(shape, dtype=x.dtype, device=x.device, memory_format=layout)


def _group_norm_outputs(x: Tensor, groups: int, *_: object) -> tuple[Tensor, Tensor, Tensor]:
    if x.dim() < 2 or groups < 1:
        raise ArgumentError("group norm needs x of rank 2 or more, and groups above 0")
    return _empty_like(x, x.shape), x.new_empty(x.shape[0], groups), x.new_empty(x.shape[0], groups)


def _bicubic_output(x: Tensor, height: int, width: int, *_: object) -> Tensor:
    if x.dim() != 4 or height < 1 or width < 1:
        raise ArgumentError("bicubic needs x of rank 4, and a height and width above 0")
    return _empty_like(x, (*x.shape[:2], height, width))


@torch.library.custom_op("imgpre::group_norm", mutates_args=(), device_types="cpu")
def group_norm(
    x: Tensor,
    groups: int,
    gamma: Tensor | None = None,
    beta: Tensor | None = None,
    eps: float = 1e-5,
    unbiased: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """F.group_norm's result, and the mean and rstd of each sample and group."""
    outputs = _group_norm_outputs(x, groups)
    sizes = x.shape[0], x.shape[1], math.prod(x.shape[2:])
    args = GroupNorm(describe(x), describe(gamma), describe(beta), *sizes, groups, eps, unbiased)
    run_operator("group_norm", args, *map(describe, outputs), threads=torch.get_num_threads())
    return outputs


@torch.library.custom_op("imgpre::bicubic", mutates_args=(), device_types="cpu")
def bicubic(
    x: Tensor,
    height: int,
    width: int,
    align_corners: bool = False,
    scale_height: float = 0.0,
    scale_width: float = 0.0,
) -> Tensor:
    """F.interpolate with mode="bicubic". The scales stand for its scale_factor."""
    out = _bicubic_output(x, height, width)
    args = Bicubic(describe(x), height, width, scale_height, scale_width, align_corners)
    run_operator("bicubic", args, describe(out), threads=torch.get_num_threads())
    return out


# The shape functions, which torch.compile and torch.export trace in place of the kernels.
group_norm.register_fake(_group_norm_outputs)
bicubic.register_fake(_bicubic_output)
