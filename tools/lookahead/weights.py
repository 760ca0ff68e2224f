"""The files that hold the weights of look-ahead.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import re

import torch
from glsl import array, blocks
from model import Layer, Model
from refiner import Refiner
from torch.nn import functional

GLSL_HEADER = """/*
 * The weights of look-ahead's networks, for layers.glsl, from tools/lookahead/train.py.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/* clang-format off */
"""

C_HEADER = """/*
 * The weights of look-ahead's refiner, from tools/lookahead/train_refiner.py.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/lookahead.h"

/* clang-format off */
const uint32_t ff_post_fsr2_refiner[] = {
"""
C_FOOTER = "};\nconst size_t ff_post_fsr2_refiner_size = sizeof(ff_post_fsr2_refiner);\n"


def to_glsl(model: Model) -> str:
    layers = {
        name: layer.plain() for name, layer in model.named_children() if isinstance(layer, Layer)
    }
    text = GLSL_HEADER
    for name, (weight, own_bias) in layers.items():
        text += array("mat4", name.upper(), blocks(weight))
        # The advice is the judge's bias.
        bias = own_bias + layers["judge"][1] if name == "advice" else own_bias
        if name != "judge":
            text += array(
                "vec4",
                f"{name.upper()}_BIAS",
                functional.pad(bias, (0, -len(bias) % 4)).view(-1, 4),
            )
    return text


def from_glsl(text: str) -> Model:
    arrays = {
        name.lower(): torch.tensor([float(x) for x in re.findall(r"[( ](-?\d[^,)]*)", rows)])
        for name, rows in re.findall(r"(\w+)\[\] = \{(.*?)\}", text, re.DOTALL)
    }
    model = Model()
    for name, layer in model.named_children():
        count = layer.weight.numel()
        places = blocks(torch.arange(1, count + 1).view_as(layer.weight)).flatten()
        weight = torch.zeros(count + 1).index_add(0, places, arrays[name])[1:].view_as(layer.weight)
        bias = arrays.get(f"{name}_bias", layer.bias * 0)[: len(weight)]
        layer.weight.data, layer.bias.data = weight / layer.scale, bias + weight @ layer.middle
    return model


def to_c(refiner: Refiner) -> str:
    """Pairs of halves. For each layer its bias, with each four padded to eight; then its blocks."""
    parts = []
    for weight, bias in refiner.plain_layers():
        parts += [functional.pad(bias.view(-1, 4), (0, 4)).flatten(), blocks(weight).flatten()]
    pairs = torch.cat(parts).detach().half().view(torch.int32).tolist()
    words = [f"{pair % 2**32:#010x}," for pair in pairs]
    lines = (" ".join(words[n : n + 8]) for n in range(0, len(words), 8))
    return C_HEADER + "".join(f"    {line}\n" for line in lines) + C_FOOTER
