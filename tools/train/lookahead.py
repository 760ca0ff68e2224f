"""The three small networks of look-ahead, as ahead_{scout,gather,resolve}.glsl run them.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import re

import export
import torch
from torch import Tensor, nn
from torch.nn import functional
from walk import DARK, Walk, luma, order, square, without_ring

MAX_COST = 10.0
FLAT_CONTRAST = 0.002
RESOLVED_CONTRAST = 0.02


class Layer(nn.Module):
    """A linear layer, which learns on inputs brought to a common range."""

    def __init__(self, ranges: list[tuple[float, float]], nb_outputs: int, gain: float = 1) -> None:
        super().__init__()
        self.middle = torch.tensor([(low + high) / 2 for low, high in ranges])
        self.scale = torch.tensor([2 / (high - low) for low, high in ranges])
        self.weight = nn.Parameter(torch.randn(nb_outputs, len(ranges)) * gain / len(ranges) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(nb_outputs))

    def plain(self) -> tuple[Tensor, Tensor]:
        """The weights and the bias for inputs as they come."""
        weight = self.weight * self.scale
        return weight, self.bias - weight @ self.middle

    def forward(self, values: Tensor) -> Tensor:
        """One product for each row of blocks: the gradient of a single long one is slow."""
        weight, bias = self.plain()
        rows = values.reshape(values.shape[0] * values.shape[1], -1, values.shape[-1])
        sums = torch.baddbmm(
            bias.expand(len(rows), 1, -1), rows, weight.T.expand(len(rows), -1, -1)
        )
        return sums.view(*values.shape[:-1], -1)


UNIT, ORDER, SPEED = (-1.0, 1.0), (-8.0, -1.0), (-4.3, 1.0)
CONTEXT = [ORDER] * 16 + [(0.0, 1.5)] * 2 + [(-6.0, 1.0)] * 2 + [UNIT] * 2 + [SPEED] * 2
STEP = [ORDER] * 8 + [UNIT, (-2.0, 2.0), (0.0, 1.0), (0.0, 1.0), UNIT, UNIT, SPEED, SPEED]
PATTERN = [(-2.0, 2.0)] * 16 + [(-4.0, 4.0)] * 16 + [(-0.5, 0.5)] * 32 + [(-6.0, 0.0)] * 5 + [UNIT]


def surroundings(gathered: Tensor) -> Tensor:
    """For each block, the 4x4 pixels around it, row by row."""
    y, x = (
        (2 * torch.arange(n)[:, None] + torch.arange(-1, 3)).clamp(0, 2 * n - 1)
        for n in gathered.shape[1:3]
    )
    y, x = y[:, None, :, None], x[None, :, None, :]
    index = ((y // 2 * gathered.shape[2] + x // 2) * 4 + y % 2 * 2 + x % 2).flatten(2)
    return gathered.flatten(1, 3).index_select(1, index.flatten()).unflatten(1, index.shape)


def taps() -> Tensor:
    """Where in its surroundings each pixel of a block has its eight neighbours."""
    neighbours = square(-1, 1)[torch.arange(9) != 4] + square(1, 2)[:, None]
    return (neighbours[..., 1] * 4 + neighbours[..., 0]).long().flatten()


def mean_and_contrast(near: Tensor) -> tuple[Tensor, Tensor]:
    level = luma(near)
    mean = level.mean(-1, keepdim=True)
    return mean, (level - mean).abs().mean(-1, keepdim=True) + FLAT_CONTRAST * mean + 0.01 * DARK


def pattern(gathered: Tensor, near: Tensor, ratio: Tensor) -> Tensor:
    mean, contrast = mean_and_contrast(near)
    features = [
        ((luma(near) - mean) / contrast).clamp(-8, 8),
        *near[..., 3:6].unbind(-1),
        gathered[..., 6],
        order(contrast / (mean + DARK), RESOLVED_CONTRAST),
        (2 / ratio - 1)[:, None, None, None].expand_as(mean),
    ]
    return torch.cat(features, -1)


class Model(nn.Module):
    def __init__(self, scout: int = 24, judge: int = 12, resolve: int = 32) -> None:
        super().__init__()
        self.scout = Layer(CONTEXT, scout)
        self.present = Layer([UNIT] * scout, 2, 0.1)
        self.advice = Layer([UNIT] * scout, judge, 0.5)
        self.judge = Layer(STEP, judge)
        self.verdict = Layer([UNIT] * judge, 3, 0.1)
        self.pattern = Layer(PATTERN, resolve)
        self.shape = Layer([UNIT] * resolve, resolve)
        self.kernel = Layer([(-4.0, 4.0)] * resolve, 4 * 8, 0.05)
        self.verdict.bias.data += 0.15
        self.taps = taps()

    def weigh(self, walk: Walk) -> tuple[Tensor, Tensor]:
        """The worth and the gain of each source."""
        report = self.scout(walk.context).relu()
        hidden = (self.judge(walk.steps) + self.advice(report)[..., None, :]).relu()
        lasting, passing, relight = self.verdict(hidden).relu().unbind(-1)
        cost = (lasting.square().flatten(1, 2) @ walk.chain.transpose(1, 2)).view_as(passing)
        worth = (torch.exp2(-cost - 4 * passing) - 2**-MAX_COST).relu() * walk.seen
        present = torch.exp2((2 * self.present(report)).clamp(-6, 6) - 3 * torch.arange(2))
        present = present + functional.pad(walk.unaliased[..., None], (1, 0))
        gain = torch.exp2(-relight.clamp(max=1) * walk.shade)
        return torch.cat([present, worth], -1), functional.pad(gain, (2, 0), value=1.0)

    def gather(self, walk: Walk) -> Tensor:
        """[clip, y, x, pixel, value]: working colour, then the moments."""
        worth, gain = self.weigh(walk)
        weight = walk.kernel[..., :1]

        def total(factor: Tensor, values: Tensor) -> Tensor:
            return (factor[..., None, None] * (weight * values)).sum(3)

        sums = total(worth, functional.pad(walk.kernel[..., 1:], (1, 0), value=1.0))
        weights = sums[..., :1]
        squares = total(worth * gain * gain, walk.color.square()) / weights
        green = total(worth * gain, walk.color[..., 1:2]) / weights
        color = (squares + 1e-12).sqrt()
        deviation = ((squares[..., 1:2] - green * green).relu() + 1e-10).sqrt()
        noise = order(deviation / (luma(color)[..., None] + DARK), RESOLVED_CONTRAST)
        return torch.cat([color, weights.log2(), (sums[..., 1:] / weights).clamp(-1, 1), noise], -1)

    def forward(self, walk: Walk) -> Tensor:
        gathered = self.gather(walk)
        near = surroundings(gathered)
        hidden = self.shape(self.pattern(pattern(gathered, near, walk.ratio)).relu()).relu()
        kernels = self.kernel(hidden).unflatten(-1, (4, 8, 1))

        centre = gathered[..., None, :3]
        others = near[..., :3].index_select(3, self.taps).unflatten(3, (4, 8))
        color = centre[..., 0, :] + (kernels * (others - centre)).sum(-2)
        return without_ring(color, *torch.cat([others, centre], -2).detach().aminmax(dim=-2))


def to_glsl(model: Model) -> str:
    layers = {name: layer.plain() for name, layer in model.named_children()}
    text = export.head("look-ahead's networks, for layers.glsl", "train_lookahead.py")
    for name, (weight, own_bias) in layers.items():
        # The advice is the judge's bias.
        bias = own_bias + layers["judge"][1] if name == "advice" else own_bias
        text += export.glsl_layer(name, weight, None if name == "judge" else bias)
    return text


def from_glsl(text: str) -> Model:
    arrays = {
        name.lower(): torch.tensor([float(x) for x in re.findall(r"[( ](-?\d[^,)]*)", rows)])
        for name, rows in re.findall(r"(\w+)\[\] = \{(.*?)\}", text, re.DOTALL)
    }
    model = Model()
    for name, layer in model.named_children():
        count = layer.weight.numel()
        places = export.blocks(torch.arange(1, count + 1).view_as(layer.weight)).flatten()
        weight = torch.zeros(count + 1).index_add(0, places, arrays[name])[1:].view_as(layer.weight)
        bias = arrays.get(f"{name}_bias", layer.bias * 0)[: len(weight)]
        layer.weight.data, layer.bias.data = weight / layer.scale, bias + weight @ layer.middle
    return model
