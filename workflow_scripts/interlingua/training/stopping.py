"""When a training ends and which checkpoints make its model, read off its validation history."""

from collections.abc import Sequence
from typing import Any

from interlingua.config import Recipe, Stopping

Validation = dict[str, Any]  # update, and the losses in bits a token: translation, summed, ...
CRITERIA = ("translation", "summed")
TOO_EARLY = "before_self_training"


def is_due(update: int, recipe: Recipe, rule: Stopping) -> bool:
    return update > 0 and (update % recipe.validate_every == 0 or update == rule.max_updates)


def seen_under(history: Sequence[Validation], recipe: Recipe, rule: Stopping) -> list[Validation]:
    """The validations of a run that had this rule from the start."""
    seen: list[Validation] = []
    for validation in history:
        if validation["update"] > rule.max_updates or is_finished(seen, rule):
            break
        if is_due(validation["update"], recipe, rule):
            seen.append(validation)
    return seen


def _candidates(seen: Sequence[Validation]) -> list[Validation]:
    """A checkpoint from before self-training began cannot translate zero-shot, however low its loss."""
    return [validation for validation in seen if not validation.get(TOO_EARLY)]


def is_finished(seen: Sequence[Validation], rule: Stopping) -> bool:
    if not (seen := _candidates(seen)):
        return False
    losses = [validation[rule.choose_by] for validation in seen]
    since_best = len(losses) - 1 - losses.index(min(losses))
    return seen[-1]["update"] == rule.max_updates or (rule.patience is not None and since_best >= rule.patience)


def best_updates(seen: Sequence[Validation], criterion: str, count: int) -> list[int]:
    return sorted(validation["update"] for validation in sorted(_candidates(seen), key=lambda v: v[criterion])[:count])


def worth_keeping(history: Sequence[Validation], recipe: Recipe, rule: Stopping) -> set[int]:
    """Checkpoints that this rule, or a longer one with either criterion, could still choose."""
    regular = [validation for validation in history if validation["update"] % recipe.validate_every == 0]
    return {
        update
        for candidates in (regular, seen_under(history, recipe, rule))
        for criterion in CRITERIA
        for update in best_updates(candidates, criterion, recipe.average)
    }


def is_snapshot(update: int, recipe: Recipe) -> bool:
    """At validations 1, 2, 4, 8, ...: a curve's start changes fastest, and a long run fills no disk."""
    number, rest = divmod(update, recipe.validate_every)
    return not rest and number.bit_count() == 1
