"""Mistakes that would end a training, found before any job starts."""

from pathlib import Path

from interlingua.errors import UserError
from interlingua.workflow.plan import Plan


def check_training(plan: Plan, variant: str) -> None:
    if plan.config.base_model:
        _check_base_model(plan, variant, Path(plan.config.base_model))


def _check_base_model(plan: Plan, variant: str, path: Path) -> None:
    from interlingua.model.folder import ModelFolder

    base, settings = ModelFolder(path), plan.variants[variant]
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
