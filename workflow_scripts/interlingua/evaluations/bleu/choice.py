"""Which directions are tested: all that are trained, and those untrained ones that the user chose."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError, field_validator

from interlingua.config import Direction, Section, require
from interlingua.errors import UserError
from interlingua.evaluations.supervision import planned
from interlingua.layout import VALID
from interlingua.workflow.plan import Plan


class BleuSettings(Section):
    zero_shot: Literal["all", "none"] | list[Direction] = "all"
    """The untrained directions to test: `all`, `none`, or a list such as `[de-fr]`."""

    @field_validator("zero_shot", mode="before")
    @classmethod
    def _one_message(cls, value: Any) -> Any:
        """pydantic would complain once for each of the forms."""
        advice = "write all, none, or a list of directions such as [de-fr, fr-de]"
        require(value in ("all", "none") or isinstance(value, list), f"{advice}, not {value!r}")
        for entry in value if isinstance(value, list) else ():
            try:
                TypeAdapter(Direction).validate_python(entry)
            except ValidationError:
                raise ValueError(f"{entry!r} is no direction; {advice}") from None
        return value


class Choice:
    def __init__(self, plan: Plan, settings: BleuSettings) -> None:
        self.plan, self._all = plan, settings.zero_shot == "all"
        self.planned = {variant: planned(plan, variant) for variant in plan.variants}
        listed = settings.zero_shot if isinstance(settings.zero_shot, list) else []
        self._listed = dict.fromkeys(Direction.of(*map(plan.own, own.languages)) for own in listed)
        if problem := next(self._problems(), None):
            raise UserError(f"bleu.zero_shot: {problem}")

    @cached_property
    def parts(self) -> dict[str, dict[str, dict[Direction, str]]]:
        """For each dataset and variant, the part on which each direction is tested."""
        found = {name: {own: self._parts(name, own) for own in self.plan.variants} for name in self.plan.datasets}
        for by_variant in found.values():
            every = {direction: part for own in by_variant.values() for direction, part in own.items()}
            by_variant |= {name: every for name, own in self.plan.references.items() if own.kind != "encoder"}
        return found

    def _parts(self, dataset: str, variant: str) -> dict[Direction, str]:
        possible = self.plan.translated(dataset, variant).items()
        every = self._all or dataset == VALID  # which is translated only on request
        return {own: part for own, part in possible if every or own in self.planned[variant] or own in self._listed}

    def of_any_variant(self, dataset: str) -> list[Direction]:
        tested = {direction for own in self.parts[dataset].values() for direction in own}
        return [direction for direction in self.plan.translated(dataset) if direction in tested]

    def may_be_zero_shot(self, dataset: str) -> bool:
        """A pair without a corpus of its own may prove too small to be trained."""
        given = {frozenset(corpus.languages) for corpus in self.plan.corpora}
        return any(
            direction not in self.planned[variant] or frozenset(direction.languages) not in given
            for variant, own in self.parts[dataset].items()
            for direction in own
            if variant in self.planned
        )

    def _problems(self) -> Iterator[str]:
        languages = self.plan.config.languages
        tested = {own for test in self.plan.tests for own in self.of_any_variant(test)} if self._listed else set()
        for direction in self._listed:
            source, target = direction.languages
            if source == target or not {source, target} <= set(languages):
                yield f"{direction} must join two of the languages {languages}"
            elif all(direction in own for own in self.planned.values()):
                yield f"{direction} is trained, so it is tested anyway; leave it out of `directions` or of this list"
            elif direction not in tested:
                yield (
                    f"{direction} cannot be tested; it needs a model that reads {source} and writes {target}, "
                    "and a test set with the same sentences in both"
                )
