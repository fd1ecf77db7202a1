"""Mistakes that would end a job, found before any job starts."""

import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from interlingua.errors import UserError
from interlingua.workflow.plan import Plan


def check_training(plan: Plan, variant: str) -> None:
    if plan.config.engine == "fairseq":
        _check_fairseq(plan, variant)
    if plan.config.base_model:
        _check_base_model(plan, variant, Path(plan.config.base_model))


def check_encoders() -> None:
    if not find_spec("sentence_transformers"):
        raise UserError("sts.encoders needs an optional package: pip install sentence-transformers")


def _check_fairseq(plan: Plan, variant: str) -> None:
    recipe, compute = plan.variants[variant].training, plan.config.compute
    beyond_fairseq = {
        "model.family": plan.variants[variant].model.joint,
        "training.optimizer": recipe.optimizer != "adam",
        "training.decay_until": recipe.decay_until,
        "training.contrastive_weight": recipe.contrastive_weight,
        "training.freeze": recipe.freeze != "none",
        "base_model": plan.config.base_model,
        "compute.precision": compute.precision == "bf16",
        "compute.cpu_processes": compute.cpu_processes > 1,
    }
    if used := [key for key, is_set in beyond_fairseq.items() if is_set]:
        raise UserError(f"engine fairseq cannot do {', '.join(used)} as set for {variant}; use engine torch")
    if not _has_fairseq(compute.fairseq_python):
        raise UserError(
            f"engine fairseq: {compute.fairseq_python} is no Python with fairseq. Run `make fairseq`, or create "
            "the environment of envs/fairseq.yaml and set compute.fairseq_python"
        )


@cache
def _has_fairseq(python: str) -> bool:
    look = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('fairseq'))"
    return bool(shutil.which(python)) and not subprocess.run([python, "-I", "-c", look], check=False).returncode


def _check_base_model(plan: Plan, variant: str, path: Path) -> None:
    from interlingua.model.folder import ModelFolder

    base, settings = ModelFolder(path), plan.variants[variant]
    if base.shape.joint:
        raise UserError("base_model: its vocabulary is joint, so it cannot take another language")
    for key, value in base.shape:
        if key != "dropout" and getattr(settings.model, key) != value:
            raise UserError(f"base_model: its model.{key} is {value}, but {variant} has {getattr(settings.model, key)}")
    for direction in plan.directions:
        if set(direction.split("-")) <= set(base.vocabularies):
            raise UserError(f"directions: base_model has both ends of {direction}; list only those with a new language")
    if missing := set(plan.config.languages) - set(plan.languages) - set(base.vocabularies):
        raise UserError(f"languages: {', '.join(sorted(missing))} is neither in base_model nor in directions")
    if settings.training.freeze != "none":
        raise UserError("training.freeze: base_model already says what is frozen")
