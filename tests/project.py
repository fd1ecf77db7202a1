"""A tiny experiment in a folder of its own, driven step by step or through Snakemake."""

import contextlib
import csv
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
import yaml
from safetensors.numpy import load_file

from interlingua.config import merge
from interlingua.corpus.synthetic import synthesize
from interlingua.experiment import Experiment, load_config
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.text.arrays import save_array
from interlingua.workflow.job_files import write_job_file
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.plan import Plan
from interlingua.workflow.runner import run_job
from interlingua.workflow.runs import Run
from interlingua.workflow.schedule import Command

ROOT = Path(__file__).parents[1]
PACK = ROOT / "data"
CONFIGS = [ROOT / "config.yaml", ROOT / "configs/demo.yaml", ROOT / "tests/tiny.yaml"]
WORKFLOW = ["Snakefile", "config.yaml", "configs", "envs", "rules", "slurm", "workflow_scripts"]


class Project:
    def __init__(self, folder, configs=CONFIGS, **overrides):
        self.folder, self.configs, self.overrides = folder, configs, overrides
        self.layout = Layout(folder / "results" / overrides.get("experiment", "tiny"))

    @classmethod
    def create(cls, folder, sentences=600, **overrides):
        synthesize(folder / "data/synthetic", sentences)
        return cls(folder, **overrides)

    def copy(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        return Project(folder, self.configs, **self.overrides)

    def but(self, **overrides):
        return Project(self.folder, self.configs, **merge(self.overrides, overrides))

    @property
    def plan(self):
        return Plan(load_config(*self.configs, **self.overrides))

    @property
    def experiment(self):
        return Experiment(load_config(*self.configs, **self.overrides))

    def write_settings(self, name):
        """Of any job, whether or not the config lists its variant."""
        variants = [part for part in name.split(".") if part in self.plan.config.definitions]
        experiment = (self.but(variants=variants) if variants else self).experiment
        with contextlib.chdir(self.folder):
            step = experiment.graph.steps[name]
            step.check(Job(compute=experiment.config.compute))
            return write_job_file(step, Ledger(experiment.graph), experiment.config)

    def step(self, name, gpus=0):
        """One job, as if by hand."""
        with contextlib.chdir(self.folder):
            run_job(self.write_settings(name), Job(1, gpus, self.plan.config.compute))

    def run(self, *targets, dry=False, forced=(), force_all=False, jobs=None):
        """What Snakemake does, in this process. Returns the names of the jobs; only the first `jobs` are run."""
        command = Command(targets or ["all"], forced, force_all=force_all)
        with contextlib.chdir(self.folder), mock.patch.dict(os.environ):
            run = Run(self.plan.config.model_dump(mode="json"), [], {}, in_job=False)
            try:
                names = [*run.schedule(command, not dry).jobs, *["tables"] * ("tables" in targets)]
                if names and not dry:
                    for name in names:
                        run.before_job(name, command, True)
                    run.begin()
                    for name in names[:jobs]:
                        run_job(run.layout.settings(name), Job(compute=run.config.compute))
                    run.end(succeeded=True)
            finally:
                run.presence.leave()
        return names

    def metrics(self):
        with self.layout.metrics.open(newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def prepare(self):
        """Up to the arrays. A stand-in for the tagger gives each subword a tag that follows from its id."""
        self.step("make_sets")
        self.step("clean")
        for name, lang in product(("tokenize", "vocabulary"), self.plan.languages):
            self.step(f"{name}.{lang}")
        self.step("joint_vocabulary")
        for vocabulary, lang in product(("own", "joint"), self.plan.languages):
            self.step(f"binarize.{vocabulary}.{lang}")
            layout = self.layout.using(vocabulary)
            ids = np.load(layout.array(lang, "ids"))
            save_array(layout.array(lang, "tags"), np.where(ids == 2, -1, (ids % 17).astype(int)).astype(np.int8))
        return self

    def train(self, variant="baseline", seed=1):
        self.but(seeds=[seed]).step(f"train.{variant}.seed{seed}")
        return self.layout.model(variant, seed)

    def train_command(self, variant="baseline", threads=1):
        settings = self.write_settings(f"train.{variant}.seed1")
        compute = self.plan.config.compute.model_dump_json()
        return [
            sys.executable,
            "-m",
            "interlingua",
            "step",
            str(settings),
            f"--threads={threads}",
            f"--compute={compute}",
        ]

    def weights(self, variant="baseline", seed=1):
        return load_file(self.layout.model(variant, seed) / "weights.safetensors")

    def with_workflow(self):
        """A copy of the workflow's code that a test may edit."""
        for name in WORKFLOW:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, self.folder / name)
        return self

    def write_config(self):
        values = {}
        for file in self.configs:
            values = merge(values, yaml.safe_load(file.read_text()))
        (self.folder / "config.yaml").write_text(yaml.safe_dump(merge(values, self.overrides), sort_keys=False))

    def snakemake(self, *arguments, check=True):
        self.write_config()
        command = [sys.executable, "-m", "snakemake", "--cores=2", "--scheduler=greedy", *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (result.returncode == 0) == check, result.stdout[-5000:]
        return result.stdout


def rules_of(jobs):
    return {name.split(".")[0] for name in jobs}


def contents(folder, pattern="**/*"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def same_weights(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)


def with_faults(**faults):
    """An environment in which the trainer is slowed or killed; see faults/sitecustomize.py."""
    values = {f"FAULT_{name.upper()}": str(value) for name, value in faults.items()}
    return {**os.environ, **values, "PYTHONPATH": f"{ROOT}/tests/faults:{ROOT}/workflow_scripts"}


def interlingua(*arguments, stdin=b"", cwd=None):
    command = [sys.executable, "-m", "interlingua", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, cwd=cwd)
