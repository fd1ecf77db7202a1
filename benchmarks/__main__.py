"""Run measures in turn, and put their rows in results/benchmarks.tsv in place of their earlier ones."""

import argparse
import os
from pathlib import Path

import torch

from benchmarks import commands, learning, memory, mining, preparation, throughput
from benchmarks.common import Result
from interlingua.files import read_lines, write_lines
from interlingua.training.hardware import has_bf16

OUTPUT = Path("results/benchmarks.tsv")
MEASURES = {
    "train": throughput.training,
    "pos_head": throughput.pos_head,
    "time_to_loss": learning.time_to_loss,
    "decode": learning.decode,
    "mine": mining.mining,
    "start_up": commands.start_up,
    "translate_overhead": commands.translate_overhead,
    "command_scaling": commands.scaling,
    "expand": commands.expand,
    "prepare": preparation.prepare,
    "prepare_scaling": preparation.scaling,
    "train_memory": memory.thesis_model,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("measures", nargs="*", help=f"of {', '.join(MEASURES)}; all by default")
parser.add_argument("--threads", type=int, default=os.cpu_count())
options = parser.parse_args()
if unknown := set(options.measures) - set(MEASURES):
    parser.error(f"no such measure: {', '.join(unknown)}")
torch.set_num_threads(options.threads)
print(f"{options.threads} threads; native bf16: {has_bf16(torch.device('cpu'))}")

for name in options.measures or MEASURES:
    rows = []
    for result in MEASURES[name](options.threads):
        setting = f"{result.setting}; threads {options.threads}"
        rows.append(f"{result.measure}\t{setting}\t{result.ours:.2f}\t{result.peer:.2f}\t{result.ratio:.3f}")
        print(rows[-1], flush=True)
    replaced = {"measure", *(row.split("\t")[0] for row in rows)}
    kept = [row for row in read_lines(OUTPUT) if row.split("\t")[0] not in replaced] if OUTPUT.exists() else []
    write_lines(OUTPUT, ["\t".join(Result._fields), *kept, *rows])
