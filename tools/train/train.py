"""Train the learned upscaler of fsr2_vulkan, and write its weights as C.

    pictures.py library.zip
    train.py library.zip build/ffmpeg libavfilter_ext/fsr2/net_weights.c

It needs NumPy, Pillow, PyTorch and a C compiler, and about two minutes of an H100 with 16 cores.
The seeds are fixed, but a GPU's sums are not, so two runs give slightly different weights.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import argparse
import base64
import itertools
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from footage import KINDS, Footage, H, W
from network import MARGIN, PATCH_SIDE, Classifier, Crops, Network, verdicts
from soap import Soap
from torch import Tensor, nn
from torch.nn import functional

SIZES = {"small": (2, 1), "large": (4, 2)}  # blocks, and banks in each
BATCH, CROP, PROBES = 48, 48, 1024
MAX_PROBES = 8192  # of net_probe.glsl
RATE, WARM_UP = 4e-3, 200
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
DTYPE = torch.bfloat16 if DEVICE.type == "cuda" else torch.float32

HEAD = """\
/*
 * The weights of the learned upscaler. Made by tools/train/train.py: do not edit.
 * docs/capture.md credits the pictures that it learned from.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net.h"

/* clang-format off */
"""


def randint(end: int, *shape: int) -> Tensor:
    return torch.randint(end, shape, device=DEVICE)


def uniform(low: float, high: float, *shape: int) -> Tensor:
    """One number for each frame, or for each patch, of [frame, square, y, x]."""
    return low + (high - low) * torch.rand((*shape, 1, 1, 1)[:4], device=DEVICE)


def chance(share: float | Tensor, *shape: int) -> Tensor:
    return uniform(0, 1, *shape) < share


def disguise(p: Tensor) -> Tensor:
    """Change the patches of some frames in ways that must not change the verdict, or the
    classifier would learn the scenes by heart."""
    batch, count = p.shape[:2]
    p = torch.where(chance(0.5, batch), p, 1 - p)

    # Anti-aliasing in linear light, before the transfer curve and the clipping of highlights.
    curved = (uniform(0.8, 1.4, batch) * p).clamp(0, 1) ** uniform(0.45, 1.3, batch)
    p = torch.where(chance(0.4, batch), curved, p)

    # The hard edge of a letterbox or of a panel, on the border of a pixel.
    cut = chance(uniform(-0.1, 0.08, batch), batch, count)
    beyond = torch.arange(PATCH_SIDE, device=DEVICE) < uniform(0, PATCH_SIDE - 1, batch, count)
    p = torch.where(cut & beyond, uniform(-1, 1, batch).relu(), p)

    p = torch.where(chance(0.5, batch), p, p.flip(2))
    p = torch.where(chance(0.5, batch), p, p.flip(3))
    return torch.where(chance(0.5, batch), p, p.mT)


class Data:
    """Footage on the device, with one index for a frame and its kind."""

    def __init__(self, footage: Footage) -> None:
        footage.wait()
        self.truth = torch.from_numpy(footage.truth).to(DEVICE)
        self.inputs = torch.from_numpy(footage.inputs).to(DEVICE).flatten(0, 1)
        self.labels = torch.from_numpy(footage.labels).to(DEVICE).flatten(0, 1)
        self.luma = (self.inputs.sum(-1) + self.inputs[..., 1]) / 4

    def squares(self, n: Tensor, count: int, side: int) -> tuple[Tensor, ...]:
        """The indices of random squares in frames n: [frame, square, y, x]."""
        steps = torch.arange(side, device=DEVICE)
        y, x = (randint(size - side + 1, len(n), count, 1) + steps for size in (H, W))
        return n[:, None, None, None], y[..., None], x[..., None, :]

    def patches(self, n: Tensor, count: int, side: int = PATCH_SIDE) -> Tensor:
        return self.luma[self.squares(n, count, side)].float()

    def probes(self, batch: int) -> tuple[Tensor, Tensor]:
        """Patches of random frames and their labels. Some lossless frames are halved in their own
        manner, which gives the dense detail of small text and of thumbnails."""
        n = randint(len(self.inputs), batch)
        p, labels, kind = self.patches(n, PROBES, 2 * PATCH_SIDE), self.labels[n], n % len(KINDS)
        halve = chance(0.4, batch)
        picked, averaged = (
            halve & (kind == KINDS.index(name)).view_as(halve) for name in ("aliased", "smooth")
        )
        whole = torch.where(picked, p[..., ::2, ::2], p[..., :PATCH_SIDE, :PATCH_SIDE])
        labels[:, 0] *= ~averaged.flatten()
        return disguise(torch.where(averaged, functional.avg_pool2d(p, 2), whole)), labels

    def crops(self, batch: int) -> tuple[Crops, Tensor]:
        """Random crops and their truth. Their labels are partly wrong, as the classifier's will
        be, and as any label is for the head-up display of a frame."""
        n = randint(len(self.inputs), batch)
        frame, y, x = (index[:, 0] for index in self.squares(n, 1, CROP))
        truth = self.truth[frame // len(KINDS), y[:, MARGIN:-MARGIN], x[..., MARGIN:-MARGIN]]
        labels, doubt = self.labels[n], torch.rand(batch, 2, device=DEVICE) ** 6
        labels[:, :2] = labels[:, :2].lerp(self.labels[randint(len(self.inputs), batch), :2], doubt)
        return Crops(self.inputs[frame, y, x], labels, DTYPE), truth / 255


def classifier_loss(classifier: nn.Module, patches: Tensor, labels: Tensor) -> Tensor:
    odds = classifier(patches, labels[:, 2:])
    return functional.binary_cross_entropy_with_logits(odds, labels[:, :2])


def network_loss(network: nn.Module, crops: Crops, truth: Tensor) -> Tensor:
    """The RMS error of each crop, so that hard crops do not drown the others."""
    return 100 * ((network(crops) - truth).square().mean((1, 2, 3, 4)) + 1e-6).sqrt().mean()


def side_by_side(jobs: list[Callable[[], None]]) -> None:
    """The kernels of one small model leave most of a GPU idle."""
    if DEVICE.type != "cuda":
        for job in jobs:
            job()
        return
    main, streams = torch.cuda.current_stream(), [torch.cuda.Stream() for _ in jobs]
    for job, stream in zip(jobs, streams, strict=True):
        stream.wait_stream(main)
        with torch.cuda.stream(stream):
            job()
    for stream in streams:
        main.wait_stream(stream)


def recorded(step: Callable[[], None]) -> Callable[[], None]:
    """The same step as a CUDA graph, since launching its kernels would take longer than they do."""
    if DEVICE.type != "cuda":
        return step
    graph = torch.cuda.CUDAGraph()
    side_by_side([step])
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def train(
    models: list[nn.Module],
    loss: Callable[..., Tensor],
    draw: Callable[[int], tuple[object, Tensor]],
    steps: int,
) -> None:
    soaps = {model: [Soap(w) for w in model.parameters()] for model in models}
    rate = torch.zeros((), device=DEVICE)

    def descend(model: nn.Module, *batch: object) -> None:
        gradients = torch.autograd.grad(loss(model, *batch), list(model.parameters()))
        for soap, gradient in zip(soaps[model], gradients, strict=True):
            soap.step(gradient, rate)

    def step() -> None:
        batch = draw(BATCH)
        side_by_side([partial(descend, model, *batch) for model in models])

    run, next_turn = recorded(step), 10
    for n in range(steps):
        rate.fill_(RATE * min(n / WARM_UP, 1) * (1 - n / steps))
        run()
        if n == next_turn:
            next_turn += min(n // 3, 400)
            for soap in itertools.chain(*soaps.values()):
                soap.turn()


def report(data: Data, classifier: Classifier, networks: dict[str, Network]) -> None:
    """Print the mean PSNR of each kind of footage."""
    truth = data.truth[:, MARGIN:-MARGIN, MARGIN:-MARGIN] / 255
    for k, kind in enumerate(KINDS):
        n = torch.arange(k, len(data.inputs), len(KINDS), device=DEVICE)
        pictures, labels = data.inputs[n].float(), data.labels[n]
        odds = classifier(data.patches(n, MAX_PROBES), labels[:, 2:])
        guesses = torch.cat([verdicts(odds), labels[:, 2:]], 1)
        crops = Crops(pictures, guesses, torch.float32)

        bicubic = functional.interpolate(pictures.permute(0, 3, 1, 2), None, 2, "bicubic")
        bicubic = functional.pixel_unshuffle(bicubic, 2).unflatten(1, (3, 4)).permute(0, 3, 4, 2, 1)
        results = {"bicubic": bicubic[:, MARGIN:-MARGIN, MARGIN:-MARGIN]}
        results |= {name: network(crops) for name, network in networks.items()}
        print(f"{kind:15}", end="")
        for name, result in results.items():
            error = (result.clamp(0, 1) - truth).square().mean((1, 2, 3, 4))
            print(f" {name} {-10 * error.log10().mean():.2f}", end="")
        print(", labels off by", *(f"{e:.2f}" for e in (guesses - labels).abs().mean(0)[:2]))


def c_string(rows: Tensor) -> str:
    text = base64.b64encode(rows.detach().cpu().numpy().astype("<f2").tobytes()).decode()
    return "".join(f'\n    "{line}"' for line in textwrap.wrap(text, 92))


def write(path: Path, classifier: Classifier, networks: dict[str, Network]) -> None:
    parts = [HEAD, f"const char ff_post_fsr2_classifier[] ={c_string(classifier.rows())};\n"]
    for name, network in networks.items():
        value = f"{{ {network.blocks}, {network.banks},{c_string(network.rows())} }}"
        parts.append(f"\nconst FFPostFSR2Weights ff_post_fsr2_{name}_net = {value};\n")
    path.write_text("".join(parts) + "/* clang-format on */\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("library", "ffmpeg", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--reels", type=int, default=220, help="of 20 frames each")
    parser.add_argument("--steps", type=int, default=38000)
    parser.add_argument("--classifier-steps", type=int, default=13000)
    args = parser.parse_args()

    footage = Footage(args.library, args.ffmpeg, args.reels, held_out=False)
    held_out = Footage(args.library, args.ffmpeg, max(args.reels // 24, 1), held_out=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = True
    classifier = Classifier().to(DEVICE)
    networks = {name: Network(*size).to(DEVICE) for name, size in SIZES.items()}

    data = Data(footage)
    train(list(networks.values()), network_loss, data.crops, args.steps)
    train([classifier], classifier_loss, data.probes, args.classifier_steps)
    write(args.output, classifier, networks)
    with torch.no_grad():
        report(Data(held_out), classifier.eval(), networks)


if __name__ == "__main__":
    main()
