"""Which subjects may share a mean.

Supervised and zero-shot directions never do. And means that stand side by side cover the same subjects.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from interlingua.scores import SUPERVISED, ZERO_SHOT


class Side(NamedTuple):
    """One of the things whose means are compared."""

    variant: str
    heading: str  # tells a variant's columns apart
    supervision: Mapping[str, str]  # of each subject that it has a value for


class Group(NamedTuple):
    subjects: list[str]
    name: str  # such as `6 zero-shot`; empty if one plain mean covers everything


def groups(subjects: Iterable[str], sides: Sequence[Side]) -> list[Group]:
    """Subjects go together if each side has them all in the same way: supervised, zero-shot or not at all."""
    sides = [side for side in sides if side.supervision]
    found = defaultdict(list)
    for subject in subjects:
        if set(pattern := tuple(side.supervision.get(subject) for side in sides)) - {None}:
            found[pattern].append(subject)
    if len(found) == 1 and ZERO_SHOT not in next(iter(found)):
        return [Group(own, "") for own in found.values()]
    ordered = sorted(found, key=lambda pattern: (pattern.count(None), len(set(pattern)), ZERO_SHOT in pattern))
    return [Group(found[pattern], f"{len(found[pattern])}{_described(pattern, sides)}") for pattern in ordered]


def _described(pattern: tuple[str | None, ...], sides: Sequence[Side]) -> str:
    def having(kind: str | None) -> list[Side]:
        return [side for side, own in zip(sides, pattern, strict=True) if own == kind]

    def listed(names: Iterable[str]) -> str:
        return " and ".join(dict.fromkeys(names))

    text = f" {ZERO_SHOT}" if ZERO_SHOT in pattern else f" {SUPERVISED}" * (SUPERVISED in pattern)
    if ZERO_SHOT in pattern and SUPERVISED in pattern:
        text += f" for {listed(side.variant for side in having(ZERO_SHOT))}"
    present = {side.variant for side, own in zip(sides, pattern, strict=True) if own is not None}
    lacking = listed(side.heading if side.variant in present else side.variant for side in having(None))
    return f"{text}, without {lacking}" if lacking else text
