"""The tensor operators. Each side allocates its output, through PyTorch."""

import imgpre_ops  # noqa: F401 (registers torch.ops.imgpre)
import torch

from timing import race

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def group_norm(table, name):
    x = torch.randn(8, 64, 112, 112).to(DTYPES[name])
    gamma, beta = torch.randn(2, 64).to(DTYPES[name])
    ours, theirs, copy = race(
        lambda: torch.ops.imgpre.group_norm(x, 32, gamma, beta),
        lambda: torch.nn.functional.group_norm(x, 32, gamma, beta),
        x.clone,
        rounds=30,
        before=None,
    )
    table.speed(f"group norm, 8x64x112x112 in 32 groups, {name}", "PyTorch", ours, theirs, 1.3)
    table.cost("the same", "a copy of the tensor", ours, copy)


def bicubic(table):
    x = torch.rand(8, 3, 224, 224)
    times = race(
        lambda: torch.ops.imgpre.bicubic(x, 448, 448),
        lambda: torch.nn.functional.interpolate(x, (448, 448), mode="bicubic"),
        rounds=15,
        before=None,
    )
    table.speed("bicubic, 8x3x224x224 to 448, f32", "PyTorch", *times, 6)


def operators(table, _inputs):
    table.section("Tensor operators")
    for name in DTYPES:
        if table.wants("group norm"):
            group_norm(table, name)
    if table.wants("bicubic"):
        bicubic(table)
