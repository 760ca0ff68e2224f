"""Writes the weights of a model as shaders/fsr2/ahead_weights.glsl.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

from glsl import array, blocks
from model import Layer, Model
from torch.nn import functional

HEADER = """/*
 * The weights of look-ahead's networks, for layers.glsl, from tools/lookahead/train.py.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/* clang-format off */
"""


def to_glsl(model: Model) -> str:
    layers = {
        name: layer.plain() for name, layer in model.named_children() if isinstance(layer, Layer)
    }
    text = HEADER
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
