"""The tensor commands against PyTorch in float64, through the safetensors library's files."""

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from support import run

CASES = {
    "group-norm --groups 3 --gamma 1.5 --beta -0.25": lambda x: (
        functional.group_norm(x, 3) * 1.5 - 0.25
    ),
    "resize-bicubic --scale 1.7,0.6": lambda x: functional.interpolate(
        x, scale_factor=(0.6, 1.7), mode="bicubic"
    ),
    "resize-bicubic --size 50x41 --align-corners": lambda x: functional.interpolate(
        x, size=(41, 50), mode="bicubic", align_corners=True
    ),
}


@pytest.mark.parametrize("line", CASES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_safetensors_through_an_operator(line, dtype, tmp_path):
    x = torch.randn(5, 6, 23, 31, generator=torch.Generator().manual_seed(0)).to(dtype)
    save_file({"images": x, "labels": torch.arange(5)}, tmp_path / "x.safetensors")
    run(*line.split(), tmp_path / "x.safetensors", "-o", tmp_path / "y.safetensors")

    result = load_file(tmp_path / "y.safetensors")
    assert result["images"].dtype == dtype
    assert result["labels"].tolist() == list(range(5))
    torch.testing.assert_close(
        result["images"].double(), CASES[line](x.double()), rtol=torch.finfo(dtype).eps, atol=1e-4
    )
