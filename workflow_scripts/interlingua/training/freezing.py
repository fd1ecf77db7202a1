"""Freeze schedules: in each direction, whether the encoder or the decoder is left alone."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from interlingua.config import Direction, Recipe
from interlingua.training.stopping import Validation


def schedule(recipe: Recipe, directions: Sequence[Direction], history: Sequence[Validation]) -> dict[str, str]:
    if isinstance(recipe.freeze, tuple):
        return dict(zip(directions, recipe.freeze, strict=True))
    regular = [validation for validation in history if validation["update"] % recipe.validate_every == 0]
    if recipe.freeze == "adaptive" and regular:
        last = regular[-1]  # a direction without validation rows has the mean loss
        return adaptive_schedule({d: last["directions"].get(d, last)["translation"] for d in directions})
    return dict.fromkeys(directions, "n-n")


def adaptive_schedule(losses: Mapping[Direction, float]) -> dict[str, str]:
    """The worst disjoint pairs stay free. The rest form cycles, each pair freezing one language."""
    by_pair = defaultdict(list)
    for direction, loss in losses.items():
        by_pair[frozenset(direction.languages)].append(loss)
    free_languages: set[str] = set()
    rest = []
    for pair in sorted(by_pair, key=lambda pair: -sum(by_pair[pair]) / len(by_pair[pair])):
        if free_languages.isdisjoint(pair):
            free_languages |= pair
        else:
            rest.append(pair)

    frozen: dict[frozenset[str], list[str]] = defaultdict(list)
    here = ""
    while rest:  # walk from language to language, freezing each one that is reached
        pair = next((pair for pair in rest if here in pair), rest[0])
        (here,) = pair - {here if here in pair else min(pair)}
        frozen[pair] = [here]
        rest.remove(pair)
    return {direction: _code(direction, frozen[frozenset(direction.languages)]) for direction in losses}


def _code(direction: Direction, frozen: Collection[str]) -> str:
    return "-".join("f" if lang in frozen else "n" for lang in direction.languages)
