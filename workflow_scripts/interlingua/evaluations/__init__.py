"""What is measured. Each folder here is one evaluation, and is found by being here."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from interlingua.evaluations.base import Evaluation

# The tasks in metrics.tsv, which a user's own evaluation may not be named after.
TASKS = (
    "translation", "pos", "pos_probe", "retrieval", "layers", "erasure", "xnli", "gender", "sts", "mining",
    "extraction", "online", "expansion", "tagger",
)  # fmt: skip


@cache
def evaluation_types() -> dict[str, type[Evaluation[Any]]]:
    """By the name of its folder, which is also that of its target and of its section in the config."""
    names = (module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)
    found = {name: import_module(f"{__name__}.{name}").EVALUATION for name in names}
    return dict(sorted(found.items(), key=lambda entry: entry[1].position))
