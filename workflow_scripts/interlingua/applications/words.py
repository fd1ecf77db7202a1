"""The words and subwords that query expansion knows, in one space for all languages."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from interlingua.applications.vectors import unit
from interlingua.symbols import EOS
from interlingua.text.reversible import JOINER

if TYPE_CHECKING:
    from interlingua.inference.encode import Encoder
    from interlingua.text.pipeline import Pipeline

MOST_WORDS = 30_000
SHORTEST_PART, LONGEST_PART, LINKING_LETTERS = 3, 30, 2
CSLS_NEIGHBOURS, CSLS_WORDS = 10, 4096


@dataclass(frozen=True)
class Units:
    """One language's most frequent training words, then those of their subwords that are no word themselves."""

    texts: list[str]
    words: int
    vectors: np.ndarray  # [units, width], of length one

    @cached_property
    def lowered(self) -> list[str]:
        return [text.lower() for text in self.texts]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.lowered)}

    def word(self, text: str) -> int | None:
        number = self.numbers.get(text.lower(), self.words)
        return number if number < self.words else None

    def split(self, term: str) -> list[int]:
        """The term itself if it is a word; else its longest known parts; nothing if those leave much of it over."""
        if (number := self.word(term)) is not None:
            return [number]
        term = term.lower()
        best: list[tuple[int, int]] = [(0, 0)]  # for each prefix: its worth, and the length of its last part
        for end in range(1, len(term) + 1):
            lengths = (
                n for n in range(SHORTEST_PART, min(end, LONGEST_PART) + 1) if term[end - n : end] in self.numbers
            )
            best.append(max([(best[-1][0], 0), *((best[end - n][0] + n * n, n) for n in lengths)]))
        parts, left_over, end = [], 0, len(term)
        while end:
            if length := best[end][1]:
                parts.append(self.numbers[term[end - length : end]])
            else:
                left_over += term[end - 1].isalpha()
            end -= length or 1
        return parts[::-1] if left_over <= LINKING_LETTERS else []


def encode_units(pipeline: Pipeline, encoder: Encoder) -> Units:
    """A unit's vector is what the encoder makes of it alone, less the language's mean."""
    words = [form for form in pipeline.truecase.forms if form[0].isalpha() and JOINER not in form][:MOST_WORDS]
    units = {word.lower(): (word, pipeline.subwords.encode(word)) for word in words}
    for piece in sorted({piece for _, ids in units.values() for piece in ids}):
        if len(text := pipeline.subwords.decode([piece])) >= SHORTEST_PART:
            units.setdefault(text.lower(), (text, [piece, EOS]))
    texts, ids = zip(*units.values(), strict=True)
    vectors = encoder(ids).sentences
    return Units(list(texts), len(words), unit(vectors - vectors.mean(0)))


@dataclass(frozen=True)
class Space:
    units: Mapping[str, Units]
    hubness: dict[str, np.ndarray] = field(default_factory=dict)  # by direction; filled as it is needed

    def rotated(self, maps: Mapping[str, np.ndarray]) -> Space:
        return Space({lang: Units(own.texts, own.words, own.vectors @ maps[lang]) for lang, own in self.units.items()})

    def cosines(self, source: str, number: int, target: str) -> np.ndarray:
        """With the target's words; for a subword, with its subwords too."""
        origin, goal = self.units[source], self.units[target]
        return goal.vectors[: goal.words if number < origin.words else None] @ origin.vectors[number]

    def csls(self, source: str, target: str, cosines: np.ndarray) -> np.ndarray:
        """Less a penalty for units that are close to everything (Conneau et al., 2018)."""
        return 2 * cosines - self.penalties(source, target)[: len(cosines)]

    def penalties(self, source: str, target: str) -> np.ndarray:
        if (direction := f"{source}-{target}") not in self.hubness:
            from interlingua.applications.search import nearest

            frequent = self.units[source].vectors[:CSLS_WORDS]
            neighbours, _ = nearest(self.units[target].vectors, frequent, CSLS_NEIGHBOURS)
            self.hubness[direction] = neighbours.similarities.mean(1)
        return self.hubness[direction]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Indices, the best first."""
    chosen = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    return chosen[np.lexsort((chosen, -scores[chosen]))]
