"""Writes weights as the constant arrays that shaders/fsr2/layers.glsl takes.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import torch
from torch import Tensor
from torch.nn import functional


def array(kind: str, name: str, rows: Tensor) -> str:
    lines = (", ".join(f"{value:.4g}" for value in row) for row in rows.tolist())
    return (
        f"\nconst {kind} {name}[] = {{\n" + "".join(f"    {kind}({x}),\n" for x in lines) + "};\n"
    )


def blocks(weight: Tensor) -> Tensor:
    """4x4 blocks, for each four inputs all the outputs. In term t, output o takes the input that
    is at place o in the swizzle xyxy, yxyx, zwzw or wzwz."""
    weight = functional.pad(weight, (0, -weight.shape[1] % 4, 0, -weight.shape[0] % 4))
    quads = weight.unflatten(1, (-1, 4)).unflatten(0, (-1, 4)).permute(2, 0, 1, 3)
    term, output = torch.arange(4)[:, None], torch.arange(4)
    return quads[:, :, output, term ^ (output & 1)].reshape(-1, 16)
