#!/usr/bin/env python3
"""Filter a long image sequence in chunks, with GNU parallel or as a Slurm job array.

#### in a file name stands for the frame number. Run it again after a crash: it redoes only the
chunks that have a frame missing. docs/farm.md has examples.
"""
# SPDX-License-Identifier: LGPL-2.1-or-later

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

# Frames that fsr2_vulkan must have seen on each side of a chunk to match one long run.
LEAD_IN = 128
REAL_TIME_LEAD_IN = 1280  # its history is endless, and forgets slowly at high ratios
LEAD_OUT = 32
SHORT_LEAD_IN = 2  # the temporal modes of smaa_vulkan look that far back
NUMBER = re.compile(r"#+(?=[^#]*$)")

# The scheduler's shell gets only this text. Every name reaches it in the environment.
WORKER = '"$FFPOST_PYTHON" "$FFPOST_FARM" --worker "$FFPOST_JOB"'


class FarmError(Exception):
    """A fault that the user can mend."""


@dataclass(frozen=True)
class Sequence:
    """Numbered files, or one still."""

    pattern: Path

    def split(self) -> tuple[str, int, str]:
        """The name before the number, its digits (0 for a still), and the name after it."""
        name = self.pattern.name
        match = NUMBER.search(name)
        return (
            (name[: match.start()], len(match[0]), name[match.end() :]) if match else (name, 0, "")
        )

    def path(self, frame: int) -> Path:
        before, digits, after = self.split()
        return self.pattern.with_name(f"{before}{frame:0{digits}}{after}" if digits else before)

    def url(self) -> str:
        """As ffmpeg takes it, with colons and percent signs meaning themselves."""
        before, digits, after = self.split()
        if not digits:
            return f"file:{self.pattern}"
        head = f"{self.pattern.parent}/{before}"
        return f"file:{head.replace('%', '%%')}%0{digits}d{after.replace('%', '%%')}"

    def link(self, frames: range, folder: Path) -> "Sequence":
        """Those frames alone, in a new folder, so that ffmpeg reads no further."""
        folder.mkdir()
        links = Sequence(folder / self.pattern.name)
        for frame in frames:
            links.path(frame).symlink_to(self.path(frame))
        return links

    def frames(self) -> set[int]:
        before, _, after = self.split()
        numbered = re.compile(f"{re.escape(before)}([0-9]+){re.escape(after)}")
        names = os.listdir(self.pattern.parent) if self.pattern.parent.is_dir() else []
        matches = filter(None, map(numbered.fullmatch, names))
        return {int(m[1]) for m in matches if self.path(int(m[1])).name == m[0]}


@dataclass(frozen=True)
class Job:
    """All that decides the output, as it is stored for the workers."""

    inputs: list[list[str]]  # demuxer and pattern
    filters: str
    output: str
    output_options: list[str]
    first: int
    last: int
    rate: str
    chunk: int
    lead_in: int
    lead_out: int

    def chunks(self) -> list[range]:
        starts = range(self.first, self.last + 1, self.chunk)
        return [range(start, min(start + self.chunk, self.last + 1)) for start in starts]

    def missing_chunks(self) -> list[int]:
        done = Sequence(Path(self.output)).frames()
        return [n for n, frames in enumerate(self.chunks()) if not done.issuperset(frames)]

    def set_up_ffmpeg(self, frames: range, output: Sequence) -> list[str]:
        """Link a chunk's inputs into the folder of its output, and give ffmpeg's arguments."""
        start = max(self.first, frames.start - self.lead_in)
        end = min(self.last, frames[-1] + self.lead_out)
        arguments = []
        for n, (demuxer, pattern) in enumerate(self.inputs):
            sequence = Sequence(Path(pattern))
            arguments += ["-f", demuxer, "-framerate", self.rate]
            if not sequence.split()[1]:
                arguments += ["-stream_loop", "-1", "-pattern_type", "none"]
            else:
                arguments += ["-start_number", str(start)]
                sequence = sequence.link(range(start, end + 1), output.pattern.parent / str(n))
            arguments += ["-i", sequence.url()]

        skipped = start - self.first
        graph = (
            f"setpts=N+{skipped},metadata=add:ffpost.first_frame:{skipped},{self.filters},"
            f"trim=start_frame={frames.start - start}:end_frame={frames.stop - start}"
        )
        arguments += ["-lavfi", graph, "-fps_mode", "passthrough", *self.output_options]
        return [*arguments, "-f", "image2", "-start_number", str(frames.start), output.url()]


def work(folder: Path, chunk: int, slot: int) -> None:
    """Render a chunk beside its place, and move its frames there once all are complete."""
    job = Job(**json.loads((folder / "job.json").read_text()))
    frames, output = job.chunks()[chunk], Sequence(Path(job.output))
    gpus = os.environ["FFPOST_GPUS"].split()
    device = ["-init_hw_device", f"vulkan:{gpus[slot - 1]}"] if gpus else []

    with tempfile.TemporaryDirectory(prefix="partial-", dir=folder) as scratch:
        draft = Sequence(Path(scratch, output.pattern.name))
        command = [os.environ["FFPOST_FFMPEG"], "-nostdin", "-v", "error", "-xerror", *device]
        status = subprocess.call(command + job.set_up_ffmpeg(frames, draft))
        if status or draft.frames() != set(frames):
            raise FarmError(f"frames {frames.start} to {frames[-1]} failed")
        for frame in frames:
            with draft.path(frame).open("rb") as file:
                os.fsync(file.fileno())
            draft.path(frame).replace(output.path(frame))


def find_ffmpeg() -> Path:
    """Beside this file once installed, and in build/ in a checkout."""
    here = Path(__file__).resolve().parent
    return here / "ffmpeg" if (here / "ffmpeg").exists() else here.parent / "build" / "ffmpeg"


def source(demuxer: str, name: str) -> list[str]:
    return [demuxer, os.path.abspath(name)]


def count(text: str, least: int = 0) -> int:
    if int(text) < least:
        raise argparse.ArgumentTypeError(f"{text} is less than {least}")
    return int(text)


def positive(text: str) -> int:
    return count(text, 1)


def frame_range(text: str) -> tuple[int, int]:
    first, last = text.split("-")
    return count(first), count(last, int(first))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add_input = partial(add, dest="inputs", action="append", metavar="FILES")
    add_input("-i", type=partial(source, "image2"), help="a sequence or a still; colour first")
    add_input("-p", type=partial(source, "exr_passes"), help="a multilayer EXR sequence")
    add("-f", dest="filters", required=True, help="a chain of filters that keep the frame count")
    add("-o", dest="output", required=True, type=os.path.abspath, help="the output sequence")
    add("--output-options", type=shlex.split, default=[], metavar="TEXT", help="for ffmpeg")
    add("--frames", type=frame_range, metavar="FIRST-LAST", help="default: all of the first input")
    add("--rate", default="25", help="frames a second (default: 25)")
    add("--chunk", type=positive, default=1000, help="frames in a chunk (default: 1000)")
    add("--lead-in", type=count, help="frames before each (default: what the filters need)")
    add("--lead-out", type=count, help=f"frames after each (default: {LEAD_OUT} for fsr2_vulkan)")
    add("--ffmpeg", type=os.path.abspath, default=str(find_ffmpeg()), help="ffpost's ffmpeg")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=positive, default=1, help="chunks at a time on the best GPU (default: 1)")
    where("--gpus", type=count, nargs="+", default=[], metavar="N", help="one job on each device")
    where("--slurm", nargs=argparse.REMAINDER, help="submit a job array; the rest goes to sbatch")
    return parser.parse_args()


def leads(filters: str) -> tuple[int, int]:
    """The frames that a chain needs before and after a chunk. Those of its filters add up."""
    upscalers = filters.count("fsr2_vulkan")
    real_time = filters.count("lookahead=0")
    lead_in = real_time * REAL_TIME_LEAD_IN + (upscalers - real_time) * LEAD_IN
    return max(lead_in, SHORT_LEAD_IN), upscalers * LEAD_OUT


def plan(args: argparse.Namespace) -> Job:
    sequences = [Sequence(Path(pattern)) for _, pattern in args.inputs or []]
    output = Sequence(Path(args.output))
    if not sequences or not sequences[0].split()[1] or not output.split()[1]:
        raise FarmError("the first input and the output need #### for the frame number")
    if output in sequences:
        raise FarmError("the output is one of the inputs: give it another name")
    if args.filters.lstrip().startswith("["):
        raise FarmError("the filters take the inputs in order: leave out the first labels")
    if re.search(r"[=:]first_frame=", args.filters):
        raise FarmError("each chunk gets its own first_frame=: leave it out, and cut the table")
    if not (present := sequences[0].frames()):
        raise FarmError(f"no file is named like {sequences[0].pattern}")

    first, last = args.frames or (min(present), max(present))
    for sequence in sequences:
        for frame in range(first, last + 1):
            if not sequence.path(frame).is_file():
                raise FarmError(f"{sequence.path(frame)} is missing")

    lead_in, lead_out = leads(args.filters)
    return Job(
        inputs=args.inputs,
        filters=args.filters,
        output=args.output,
        output_options=args.output_options,
        first=first,
        last=last,
        rate=args.rate,
        chunk=args.chunk,
        lead_in=lead_in if args.lead_in is None else args.lead_in,
        lead_out=lead_out if args.lead_out is None else args.lead_out,
    )


def prepare_folder(job: Job) -> Path:
    """Store the job beside its output, unless that holds the frames of another."""
    output = Sequence(Path(job.output))
    folder = output.pattern.with_name(f".{output.pattern.name}.ffpost")
    record = folder / "job.json"
    if output.frames().intersection(range(job.first, job.last + 1)) and not (
        record.exists() and json.loads(record.read_text()) == asdict(job)
    ):
        raise FarmError(f"{job.output} holds frames of another job: delete them, or change -o")
    folder.mkdir(parents=True, exist_ok=True)
    for leftover in folder.glob("partial-*"):
        shutil.rmtree(leftover)
    (folder / "new.json").write_text(json.dumps(asdict(job), indent=1))
    (folder / "new.json").replace(record)
    return folder


def scheduler_command(args: argparse.Namespace, chunks: list[int], folder: Path) -> list[str]:
    numbers = [str(n) for n in chunks]
    if args.slurm is None:
        jobs = len(args.gpus) or args.jobs
        return ["parallel", "--plain", f"--jobs={jobs}", f"{WORKER} {{}} {{%}}", ":::", *numbers]
    return [
        *("sbatch", "--wait", "--quiet", "--job-name=ffpost", f"--array={','.join(numbers)}"),
        f"--output={str(folder).replace('%', '%%')}/chunk-%a.log",
        *args.slurm,
        f'--wrap={WORKER} "$SLURM_ARRAY_TASK_ID" 1',
    ]


def run(args: argparse.Namespace) -> None:
    job = plan(args)
    folder, total = prepare_folder(job), len(job.chunks())
    if missing := job.missing_chunks():
        command = scheduler_command(args, missing, folder)
        if not shutil.which(command[0]):
            raise FarmError(f"{command[0]} is not installed")
        environment = os.environ | {
            "FFPOST_PYTHON": sys.executable,
            "FFPOST_FARM": os.path.abspath(__file__),
            "FFPOST_FFMPEG": args.ffmpeg,
            "FFPOST_JOB": str(folder),
            "FFPOST_GPUS": " ".join(map(str, args.gpus)),
        }
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as scheduler:
            signal.signal(signal.SIGTERM, lambda *_: scheduler.terminate())
            shown = None
            while scheduler.returncode is None:
                if (done := total - len(job.missing_chunks())) != shown:
                    print(f"{(shown := done)} of {total} chunks done", flush=True)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    scheduler.wait(timeout=2)
    if missing := job.missing_chunks():
        logs = "" if args.slurm is None else f"; their logs are in {folder}"
        raise FarmError(f"{len(missing)} of {total} chunks are missing{logs}; run it again")
    print(f"All {job.last + 1 - job.first} frames are in {job.output}")


def main() -> None:
    try:
        if sys.argv[1:2] == ["--worker"]:
            work(Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
        else:
            run(parse_arguments())
    except (FarmError, OSError) as error:
        sys.exit(f"ffpost-farm: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
