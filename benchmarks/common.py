"""What the measures share: prepared experiments, the peers' locations, and the result row."""

import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from interlingua.experiment import load_config
from interlingua.files import write_json
from interlingua.training.task import Task
from interlingua.workflow.plan import Plan

FAIRSEQ = Path(".peers/fairseq/bin/python").absolute()
PEER_TOOLS = Path(".peers/eole/bin").absolute()
WORK = Path("results/benchmark")
THEIR_MODEL, FAST_MODEL = WORK / "fairseq-model", WORK / "fast-model"
INTERLINGUA = [sys.executable, "-m", "interlingua"]
SMALL = [Path("config.yaml"), Path("configs/small.yaml")]
LANGUAGES = ("en", "de", "es", "fr")


class Result(NamedTuple):
    measure: str
    setting: str
    ours: float
    peer: float
    ratio: float  # above 1, we are ahead


def rate(measure: str, setting: str, ours: float, peer: float) -> Result:
    return Result(measure, setting, ours, peer, ours / peer)


def cost(measure: str, setting: str, ours: float, peer: float) -> Result:
    return Result(measure, setting, ours, peer, peer / ours)


def needs(model: Path) -> Path:
    if not model.exists():
        sys.exit(f"{model} is missing: run the measure time_to_loss first")
    return model


def plan_of(name: str, *overlays: Path, **overrides: Any) -> Plan:
    """`small` with changes. Nothing is downloaded: benchmarks run on the data that is in data/."""
    return Plan(load_config(*SMALL, *overlays, experiment=f"benchmark-{name}", downloads=[], **overrides))


def run_workflow(plan: Plan, threads: int, *arguments: str) -> None:
    config = WORK / f"{plan.config.experiment}.json"
    write_json(config, plan.config.model_dump(mode="json"))
    command = [sys.executable, "-m", "snakemake", *arguments, f"--cores={threads}", "--scheduler=greedy"]
    run([*command, "--nolock", f"--configfile={config}"])


def task_of(plan: Plan, variant: str = "baseline") -> Task:
    return Task(plan.layout, plan.config.variant(variant), plan.directions, 1)


def run(command: list[Any], **options: Any) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{result.stdout[-2000:]}{result.stderr[-3000:]}")
    return result.stdout + result.stderr
