"""Train the networks that blend frames along optical flow, and write their weights as GLSL.

    PYTHONPATH=tools/train:tools/lookahead train.py library.zip build/ffmpeg flow_weights.glsl

The library comes from tools/train/pictures.py. It needs NumPy, Pillow, PyTorch and a C compiler,
and no GPU.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import argparse
from pathlib import Path

import torch
from glsl import array, blocks
from model import Blend, Evidence, Reel, observe, quad_at
from pictures import Textures
from reels import record
from soap import Soap
from torch import Tensor
from torch.nn import functional

CLEAN_SHOTS, CODED_SHOTS = 72, 40
QUADS = 600  # of each frame
BATCH, RATE, WARM_UP = 1024, 1e-2, 30

HEAD = """\
/*
 * Weights for flow_gather.glsl. Made by tools/flow/train.py: do not edit.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/* clang-format off */
"""


def draw(reel: Reel, n: int, count: int) -> tuple[Tensor, Tensor]:
    """Quads of a frame, most of them where the picture errs, and the weights that undo that choice.

    Each frame counts by its relative error, as in a mean of PSNRs.
    """
    error = (reel.pictures[n] - reel.truth[n]).float().square().mean(-1)[None]
    error = functional.avg_pool2d(error, 2)
    odds = (functional.avg_pool2d(error, 5, 1, 2).flatten() + 1e-6) ** 0.7
    index, width = torch.multinomial(odds, count, replacement=True), error.shape[-1]
    quads = torch.stack([index % width, index // width], -1).float()
    return quads, odds.mean() / odds[index] / (error.mean() + 1e-5)


def examples(reel: Reel, n: int, count: int) -> list[Tensor]:
    """The weight of each of some quads, its ideal correction and the evidence on it."""
    quads, weights = draw(reel, n, count)
    frame = torch.full((count,), n)
    ideal = quad_at(reel.truth, frame, quads) - quad_at(reel.pictures, frame, quads)
    evidence = observe(reel, frame, quads)
    return [weights, ideal, *(part.half() for part in evidence)]


def loss(model: Blend, batch: list[Tensor]) -> Tensor:
    weights, ideal, *evidence = (part.float() for part in batch)
    return (weights * (model(Evidence(*evidence)) - ideal).square().mean((1, 2))).mean()


def train(reels: list[Reel], steps: int) -> Blend:
    torch.manual_seed(0)
    frames = [examples(reel, n, QUADS) for reel in reels for n in range(len(reel.flow))]
    data = [torch.cat(parts) for parts in zip(*frames, strict=True)]
    model, next_turn = Blend(), 10
    soaps = [Soap(matrix) for matrix in model.parameters()]

    for step in range(steps):
        index = torch.randint(len(data[0]), (BATCH,))
        error = loss(model, [part[index] for part in data])
        gradients = torch.autograd.grad(error, list(model.parameters()))
        for soap, gradient in zip(soaps, gradients, strict=True):
            soap.step(gradient, torch.tensor(RATE * min(step / WARM_UP, 1) * (1 - step / steps)))
            if step == next_turn:
                soap.turn()
        if step == next_turn:
            next_turn += min(step // 2, 100)
    return model


def to_glsl(model: Blend) -> str:
    text = HEAD
    for name, matrix in model.layers.items():
        text += array("mat4", name.upper(), blocks(matrix[:, :-1]))
        text += array("vec4", f"{name.upper()}_BIAS", matrix[:, -1].view(-1, 4))
    return text


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("library", "ffmpeg", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=4000)
    args = parser.parse_args()

    torch.set_num_threads(1)
    textures = Textures(args.library, held_out=False)
    reels = [
        record(args.ffmpeg, textures, CLEAN_SHOTS, coded=False),
        record(args.ffmpeg, textures, CODED_SHOTS, coded=True),
    ]
    args.output.write_text(to_glsl(train(reels, args.steps)))


if __name__ == "__main__":
    main()
