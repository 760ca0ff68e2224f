"""Plots the quality and the GPU time of fsr2_vulkan against lookahead, as SVG, and prints a table.

    python3 tools/lookahead/plot.py docs/images/lookahead.svg

It needs NumPy and a real GPU. docs/lookahead.md says what is measured.

SPDX-License-Identifier: LGPL-2.1-or-later
"""

import argparse
import math
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

LOOKAHEADS = (0, 1, 2, 4, 8, 12, 18, 32)
WIDTH, HEIGHT = 1280, 720
NOW = 48  # the frame that is scored, by when the real-time path has settled
UPSCALE = "fsr2_vulkan=inputs=depth+motion"
SCENE = "testscene_vulkan=jitter=halton:outputs=color+depth+motion"
# The frame at which a shot starts, and a filter for its colour, which may end it with a cut.
SHOTS = {
    "steady state": (0, "null"),
    "first frame": (NOW, "null"),
    "last frame": (0, f"vflip=enable='gt(n,{NOW})'"),
}
COLORS = ("#1f6fb2", "#d9730d", "#3a8f4c")
PANEL_W, PANEL_H, MARGIN = 300, 200, 50


class FFmpeg:
    def __init__(self, program: Path) -> None:
        self.program = program

    def run(self, graph: str, *output: str) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.program), "-nostdin", "-lavfi", graph, *output, "-"]
        return subprocess.run(command, capture_output=True, check=True)

    def picture(self, graph: str) -> np.ndarray:
        raw = self.run(graph, "-frames:v", "1", "-f", "rawvideo").stdout
        return np.frombuffer(raw, np.uint8) / 255

    def psnr(self, truth: np.ndarray, lookahead: int, first: int, effect: str) -> float:
        """Of frame NOW, in one of SHOTS."""
        scene = f"{SCENE}:size={WIDTH // 2}x{HEIGHT // 2}:start={first}[c][d][m];[c]{effect}[e]"
        upscale = f"[e][d][m]{UPSCALE}:lookahead={lookahead}:format=rgb24"
        picture = self.picture(f"{scene};{upscale},trim=start_frame={NOW - first}")
        return -10 * math.log10(np.mean((picture - truth) ** 2))

    def cost(self, lookahead: int) -> tuple[float, ...]:
        """Milliseconds a frame, and MiB, from 1080p to 4K."""
        scene = f"{SCENE}:size=1920x1080:frames=100:format=rgbaf16:vulkan=1"
        log = self.run(f"{scene},{UPSCALE}:lookahead={lookahead}:stats=1", "-f", "null").stderr
        patterns = (rb"frame: ([0-9.]+) ms", rb"GPU memory: ([0-9.]+) MiB")
        return tuple(float(re.findall(pattern, log)[0]) for pattern in patterns)


def text(x: float, y: float, words: object, anchor: str = "middle", color: str = "#333") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{color}">{words}</text>'


def panel(left: int, title: str, step: float, curves: dict[str, list[float]]) -> list[str]:
    values = [value / step for curve in curves.values() for value in curve]
    low, high = math.floor(min(values)), math.ceil(max(values))
    bottom = MARGIN + PANEL_H

    def x_of(lookahead: int) -> float:
        return left + PANEL_W * lookahead / LOOKAHEADS[-1]

    def y_of(value: float) -> float:
        return bottom - PANEL_H * (value / step - low) / (high - low)

    parts = [text(left + PANEL_W / 2, MARGIN - 20, title)]
    parts += [text(left + PANEL_W / 2, bottom + 38, "lookahead")]
    parts += [text(x_of(n), bottom + 18, n) for n in range(0, LOOKAHEADS[-1] + 1, 8)]
    for tick in (step * n for n in range(low, high + 1)):
        parts += [f'<path d="M{left} {y_of(tick):.0f}h{PANEL_W}" stroke="#ddd"/>']
        parts += [text(left - 8, y_of(tick) + 4, f"{tick:g}", "end")]
    for index, (name, curve) in enumerate(curves.items()):
        color = COLORS[index]
        points = [(x_of(n), y_of(value)) for n, value in zip(LOOKAHEADS, curve, strict=True)]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        parts += [f'<polyline points="{line}" fill="none" stroke="{color}" stroke-width="2"/>']
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{color}"/>' for x, y in points]
        parts += [
            text(left + PANEL_W, bottom - 10 - 18 * (len(curves) - 1 - index), name, "end", color)
        ]
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("svg", type=Path)
    parser.add_argument("--ffmpeg", type=Path, default=Path("build/ffmpeg"))
    args = parser.parse_args()
    ffmpeg = FFmpeg(args.ffmpeg)

    truth = ffmpeg.picture(
        f"testscene_vulkan=size={WIDTH}x{HEIGHT}:start={NOW}:samples=256:format=rgb24"
    )
    with ThreadPoolExecutor() as pool:
        jobs = {
            name: [pool.submit(ffmpeg.psnr, truth, n, *shot) for n in LOOKAHEADS]
            for name, shot in SHOTS.items()
        }
    scores = {name: [job.result() for job in row] for name, row in jobs.items()}
    times, memories = zip(*map(ffmpeg.cost, LOOKAHEADS), strict=True)

    print("| `lookahead` |", *(f"{name}, dB |" for name in SHOTS), "ms | MiB |")
    print("|---" * (len(SHOTS) + 3) + "|")
    for n, *values, memory in zip(LOOKAHEADS, *scores.values(), times, memories, strict=True):
        print(f"| {n} |", *(f"{value:.2f} |" for value in values), f"{memory:.0f} |")

    width, height = 2 * PANEL_W + 3 * MARGIN + 20, PANEL_H + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        *panel(MARGIN, "PSNR at 2x, dB", 2, scores),
        *panel(PANEL_W + 2 * MARGIN + 20, "GPU time, ms", 0.5, {"1080p to 4K": list(times)}),
        "</svg>",
    ]
    args.svg.write_text("\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
