"""Run measures in turn, and put their rows in results/benchmarks.tsv in place of their earlier ones."""

import argparse
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import torch

from benchmarks import commands, decoding, learning, memory, mining, preparation, throughput
from benchmarks.common import COLUMNS, Options, Result
from interlingua.files import read_lines, write_lines
from interlingua.training.hardware import has_bf16

Measure = Callable[[Options], Iterable[Result]]


def given_threads(measure: Callable[[int], Iterable[Result]]) -> Measure:
    return lambda options: measure(options.threads)


OUTPUT = Path("results/benchmarks.tsv")
EVERYTHING: dict[str, Measure] = {
    "train": partial(throughput.training, list(throughput.MEASURES)),
    "pos_head": given_threads(throughput.pos_head),
    "fairseq_goal": learning.fairseq_goal,
    **{recipe.counted_by: partial(learning.tokens_to_loss, recipe) for recipe in learning.MEASURES.values()},
    "learning": partial(learning.time_to_loss, list(learning.MEASURES)),
    "decoding": partial(decoding.decode, list(decoding.MEASURES)),
    "mine": given_threads(mining.mining),
    "start_up": given_threads(commands.start_up),
    "translate_overhead": given_threads(commands.translate_overhead),
    "command_scaling": given_threads(commands.scaling),
    "expand": given_threads(commands.expand),
    "prepare": preparation.prepare,
    "prepare_scaling": given_threads(preparation.scaling),
    "train_memory": given_threads(memory.thesis_model),
}
# The parts of `train`, `learning` and `decoding` can also be run alone.
MEASURES: dict[str, Measure] = {
    **EVERYTHING,
    **{name: partial(throughput.training, [name]) for name in throughput.MEASURES},
    **{name: partial(learning.time_to_loss, [name]) for name in learning.MEASURES},
    **{name: partial(decoding.decode, [name]) for name in decoding.MEASURES},
}


def parse() -> tuple[list[str], Options]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"of {', '.join(MEASURES)}; all by default")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--width", type=int, choices=Options.widths, help="train at this width only")
    for name, kind, meaning in (
        ("seconds", float, "the least that is timed of each side in a turn"),
        ("turns", int, "of each side"),
        ("warm_up", float, "seconds of training after a side's first update"),
        ("fairseq_updates", int, "the length of fairseq_goal"),
        ("lines", int, "the most to decode in one direction"),
    ):
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=kind, default=getattr(Options, name), help=f"{meaning} (%(default)s)")
    given = vars(parser.parse_intermixed_args())
    measures, width = given.pop("measures"), given.pop("width")
    if unknown := set(measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(unknown)}")
    if min(given[name] for name in ("threads", "seconds", "turns", "lines", "fairseq_updates")) <= 0:
        parser.error("--threads, --seconds, --turns, --lines and --fairseq-updates must be above 0")
    return measures or list(EVERYTHING), Options(**given, widths=[width] if width else Options.widths)


def save(rows: list[list[str]]) -> None:
    replaced = {COLUMNS[0], *(row[0] for row in rows)}
    earlier = (line.split("\t") for line in (read_lines(OUTPUT) if OUTPUT.exists() else ()))
    kept = [row + [""] * (len(COLUMNS) - len(row)) for row in earlier if row[0] not in replaced]
    write_lines(OUTPUT, map("\t".join, [list(COLUMNS), *kept, *rows]))


def main() -> None:
    measures, options = parse()
    torch.set_num_threads(options.threads)
    print(f"{options.threads} threads; native bf16: {has_bf16(torch.device('cpu'))}", flush=True)
    for name in measures:
        rows = []
        for result in MEASURES[name](options):
            rows.append(result._replace(setting=f"{result.setting}; threads {options.threads}").cells())
            print("\t".join(rows[-1]), flush=True)
            save(rows)


if __name__ == "__main__":
    main()
