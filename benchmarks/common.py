"""What the measures share: their options, prepared experiments, the peers' locations, and the result row."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from interlingua.experiment import load_config
from interlingua.files import write_json
from interlingua.training.task import Task
from interlingua.workflow.plan import Plan

FAIRSEQ = Path(".peers/fairseq/bin/python").absolute()
MAMMOTH = Path(".peers/mammoth/bin/python").absolute()
PEER_TOOLS = Path(".peers/eole/bin").absolute()
WORK = Path("results/benchmark")
THEIR_MODEL, FAST_MODEL = WORK / "fairseq-model", WORK / "fast-model"
THEIR_CHECKPOINT = WORK / "fairseq/checkpoint_last.pt"
INTERLINGUA = [sys.executable, "-m", "interlingua"]
SMALL = [Path("config.yaml"), Path("configs/small.yaml")]
LANGUAGES = ("en", "de", "es", "fr")
COLUMNS = ("measure", "setting", "ours", "peer", "ratio", "ours_range", "peer_range", "ratio_range")


@dataclass(frozen=True)
class Options:
    threads: int
    seconds: float = 20  # the least that is timed of each side in a turn
    turns: int = 3
    warm_up: float = 10  # seconds of training after a side's first update
    widths: Sequence[int] = (256, 512)
    fairseq_updates: int = 2500
    lines: int = 8000  # the most that are decoded in one direction


class Result(NamedTuple):
    measure: str
    setting: str
    ours: float
    peer: float
    ratio: float  # above 1, we are ahead
    runs: Sequence["Result"] = ()  # if the figures are medians

    def cells(self) -> list[str]:
        figures, ranges = [], []
        for name, digits in (("ours", ".2f"), ("peer", ".2f"), ("ratio", ".3f")):
            values = [getattr(own, name) for own in self.runs]
            figures.append(f"{getattr(self, name):{digits}}")
            ranges.append(f"{min(values):{digits}}-{max(values):{digits}}" if len(values) > 1 else "")
        return [self.measure, self.setting, *figures, *ranges]


def rate(measure: str, setting: str, ours: float, peer: float) -> Result:
    return Result(measure, setting, ours, peer, ours / peer)


def cost(measure: str, setting: str, ours: float, peer: float) -> Result:
    return Result(measure, setting, ours, peer, peer / ours)


def median_of(runs: Sequence[Result]) -> Result:
    """The ratio is the median of the runs' own ratios, in which a slow spell of the machine cancels."""
    ours, peer, ratio = (median(getattr(own, name) for own in runs) for name in ("ours", "peer", "ratio"))
    return runs[0]._replace(ours=ours, peer=peer, ratio=ratio, runs=runs)


def needs(path: Path, step: str = "tokens_to_loss_fast") -> Path:
    if not path.exists():
        sys.exit(f"{path} is missing: run {step} first")
    return path


def plan_of(name: str, *overlays: Path, **overrides: Any) -> Plan:
    """`small` with changes. Nothing is downloaded: benchmarks run on the data that is in data/."""
    return Plan(load_config(*SMALL, *overlays, experiment=f"benchmark-{name}", downloads=[], **overrides))


def run_workflow(plan: Plan, threads: int, *arguments: str) -> None:
    config = WORK / f"{plan.config.experiment}.json"
    write_json(config, plan.config.model_dump(mode="json"))
    command = [sys.executable, "-m", "snakemake", *arguments, f"--cores={threads}", "--scheduler=greedy"]
    run([*command, "--nolock", f"--configfile={config}"])


def task_of(plan: Plan, variant: str = "baseline", seed: int = 1) -> Task:
    return Task(plan.layout, plan.config.variant(variant), plan.directions, seed)


def run(command: list[Any], **options: Any) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{result.stdout[-2000:]}{result.stderr[-3000:]}")
    return result.stdout + result.stderr
