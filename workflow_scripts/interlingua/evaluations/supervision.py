"""Which directions a variant is meant to be trained on, as far as a plan can tell."""

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.model.folder import ModelFolder
from interlingua.workflow.plan import Plan


def base_directions(plan: Plan) -> list[Direction] | None:
    """None if the base model is not here, as on a laptop that has only the scores."""
    try:
        return ModelFolder(plan.base_model).directions if plan.base_model else []
    except UserError:
        return None


def planned(plan: Plan, variant: str) -> set[Direction]:
    """The directions that are meant to be supervised. A derived one may yet turn out too small to be trained."""
    return {*plan.directions_of(variant), *(base_directions(plan) or ())}
