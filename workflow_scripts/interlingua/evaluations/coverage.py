"""What each variant can be tested on. Variants may differ in their directions, and so in their languages."""

from collections.abc import Iterable, Mapping

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.model.folder import ModelFolder
from interlingua.workflow.plan import Plan


def sources(plan: Plan, variant: str) -> list[str]:
    """The languages for which it has a trained encoder."""
    trained = {own.source for own in plan.directions_of(variant)}
    return [lang for lang in plan.sources if lang in trained or lang in plan.inherited]


def shared_sources(plan: Plan) -> list[str]:
    """Those that every variant has."""
    each = [sources(plan, variant) for variant in plan.variants]
    return [lang for lang in plan.sources if all(lang in own for own in each)]


def within(parts: Mapping[str, list[str]], languages: Iterable[str], fewest: int = 1) -> dict[str, list[str]]:
    """Each part with only these languages, if it has enough of them."""
    kept = set(languages)
    found = {part: [lang for lang in own if lang in kept] for part, own in parts.items()}
    return {part: own for part, own in found.items() if len(own) >= fewest}


def base_directions(plan: Plan) -> list[Direction] | None:
    """None if the base model is not here, as on a laptop that has only the scores."""
    try:
        return ModelFolder(plan.base_model).directions if plan.base_model else []
    except UserError:
        return None


def planned(plan: Plan, variant: str) -> set[Direction]:
    """The directions that are meant to be supervised. A derived one may yet turn out too small to be trained."""
    return {*plan.directions_of(variant), *(base_directions(plan) or ())}
