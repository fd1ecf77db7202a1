"""How two sides are timed: each warms up, then they take turns, and only one works at a time."""

import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from benchmarks.common import Options, Result, median_of, rate

LINES_SHOWN_ON_FAILURE = 40


class Work(NamedTuple):
    amount: float  # target tokens, lines or runs
    seconds: float
    overhead: float = 0  # further seconds that the whole command took

    @property
    def rate(self) -> float:
        return self.amount / self.seconds


class Timing(NamedTuple):
    warm_up: float  # seconds, with the start-up
    turns: list[Work]


# A side's work, such as its updates. It rests between one piece and the request for the next.
Pieces = Generator[Work, None, None]


def total(pieces: Sequence[Work]) -> Work:
    return Work(*map(sum, zip(*pieces, strict=True)))


def work_for(seconds: float, side: Iterator[Work]) -> list[Work]:
    """Whole pieces, until they have taken at least so long."""
    pieces: list[Work] = []
    while sum(piece.seconds for piece in pieces) < seconds:
        pieces.append(next(side))
    return pieces


def repeated(call: Callable[[], object], amount: float = 1) -> Pieces:
    while True:
        began = time.perf_counter()
        call()
        yield Work(amount, time.perf_counter() - began)


def take_turns(sides: Mapping[str, Pieces], options: Options) -> dict[str, list[Work]]:
    turns: dict[str, list[Work]] = {name: [] for name in sides}
    for _ in range(options.turns):
        for name, side in sides.items():
            turns[name].append(work := total(work_for(options.seconds, side)))
            _note(f"{name}: {work.amount:,.0f} in {work.seconds:.1f} s")
    return turns


def in_turn(sides: Mapping[str, Pieces], options: Options) -> dict[str, Timing]:
    """A side's first piece holds its start-up and any compiling, so the warm-up's seconds count from its end."""
    warm_ups = {}
    with ExitStack() as stack:
        for name, side in sides.items():
            stack.enter_context(closing(side))
            first, later = next(side), work_for(options.warm_up, side)
            warm_ups[name] = total([first, *later]).seconds
            _note(f"{name}: warm after {warm_ups[name]:.0f} s, of which the first piece took {first.seconds:.0f}")
        return {name: Timing(warm_ups[name], turns) for name, turns in take_turns(sides, options).items()}


def compared(measure: str, setting: str, ours: Timing, peer: Timing) -> Result:
    setting += f"; warm-up {ours.warm_up:.0f} s and {peer.warm_up:.0f} s"
    turns = zip(ours.turns, peer.turns, strict=True)
    return median_of([rate(measure, setting, a.rate, b.rate) for a, b in turns])


def updates_of(
    command: Sequence[object], environment: Mapping[str, str], target_tokens: Callable[[str], float | None]
) -> Pieces:
    """A trainer's updates, known by the lines that it prints. Between requests all its processes are suspended."""
    arguments, recent = list(map(str, command)), deque[str](maxlen=LINES_SHOWN_ON_FAILURE)
    began = time.perf_counter()
    with subprocess.Popen(
        arguments,
        env={**environment, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    ) as process:
        try:
            for line in process.stdout or ():
                recent.append(line)
                if (tokens := target_tokens(line)) is not None:
                    os.killpg(process.pid, signal.SIGSTOP)
                    yield Work(tokens, time.perf_counter() - began)
                    began = time.perf_counter()
                    os.killpg(process.pid, signal.SIGCONT)
            if process.wait():
                sys.exit(f"{' '.join(arguments)}\n{''.join(recent)}ended with status {process.returncode}")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def announced_tokens(line: str) -> float | None:
    """For the trainers that print a line for us."""
    return float(line.split()[-1]) if line.startswith("target tokens ") else None


def _note(text: str) -> None:
    print(f"  {text}", file=sys.stderr, flush=True)
