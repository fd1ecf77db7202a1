"""A tiny experiment in a folder of its own, driven step by step or through Snakemake."""

import contextlib
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from safetensors.numpy import load_file

from interlingua.config import load_config, merge
from interlingua.corpus.synthetic import synthesize
from interlingua.files import write_text
from interlingua.layout import Layout
from interlingua.text.arrays import save_array
from interlingua.workflow.plan import Plan
from interlingua.workflow.runner import run_step
from interlingua.workflow.settings import Settings

ROOT = Path(__file__).parents[1]
PACK = ROOT / "data"
CONFIGS = [ROOT / "config.yaml", ROOT / "configs/demo.yaml", ROOT / "tests/tiny.yaml"]
WORKFLOW = ["Snakefile", "config.yaml", "configs", "envs", "rules", "slurm", "workflow_scripts"]


class Project:
    def __init__(self, folder, **overrides):
        self.folder, self.overrides = folder, overrides
        self.layout = Layout(folder / "results" / overrides.get("experiment", "tiny"))

    @classmethod
    def create(cls, folder, sentences=600, **overrides):
        synthesize(folder / "data/synthetic", sentences)
        return cls(folder, **overrides)

    def copy(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        return Project(folder, **self.overrides)

    def but(self, **overrides):
        return Project(self.folder, **merge(self.overrides, overrides))

    @property
    def plan(self):
        return Plan(load_config(*CONFIGS, **self.overrides))

    def write_settings(self, name):
        with contextlib.chdir(self.folder):
            write_text(self.layout.settings(name), Settings(self.plan).text(name))
        return self.layout.settings(name)

    def step(self, name, gpus=0, **wildcards):
        with contextlib.chdir(self.folder):
            values = {key: str(value) for key, value in wildcards.items()}
            run_step(self.write_settings(name), values, 1, gpus, self.plan.config.compute)

    def prepare(self):
        """Up to the arrays. A stand-in for the tagger gives each subword a tag that follows from its id."""
        self.step("make_sets")
        self.step("clean")
        for name, lang in product(("tokenize", "vocabulary"), self.plan.languages):
            self.step(name, lang=lang)
        self.step("joint_vocabulary")
        for vocabulary, lang in product(("own", "joint"), self.plan.languages):
            self.step("binarize", lang=lang, vocabulary=vocabulary)
            layout = self.layout.using(vocabulary)
            ids = np.load(layout.array(lang, "ids"))
            save_array(layout.array(lang, "tags"), np.where(ids == 2, -1, (ids % 17).astype(int)).astype(np.int8))
        return self

    def train(self, variant="baseline", seed=1):
        self.step(f"train.{variant}", seed=seed)
        return self.layout.model(variant, seed)

    def train_command(self, variant="baseline", threads=1):
        settings = self.write_settings(f"train.{variant}")
        compute = self.plan.config.compute.model_dump_json()
        return [
            sys.executable,
            "-m",
            "interlingua",
            "step",
            str(settings),
            "seed=1",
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
        for file in CONFIGS:
            values = merge(values, yaml.safe_load(file.read_text()))
        (self.folder / "config.yaml").write_text(yaml.safe_dump(merge(values, self.overrides), sort_keys=False))

    def snakemake(self, *arguments, check=True):
        self.write_config()
        command = [sys.executable, "-m", "snakemake", "--cores=2", "--scheduler=greedy", *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (result.returncode == 0) == check, result.stdout[-5000:]
        return result.stdout


def same_weights(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)


def with_faults(**faults):
    """An environment in which the trainer is slowed or killed; see faults/sitecustomize.py."""
    values = {f"FAULT_{name.upper()}": str(value) for name, value in faults.items()}
    return {**os.environ, **values, "PYTHONPATH": str(ROOT / "tests/faults")}


def interlingua(*arguments, stdin=b"", cwd=None):
    command = [sys.executable, "-m", "interlingua", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, cwd=cwd)
