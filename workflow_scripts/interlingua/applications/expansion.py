"""Query expansion: a lexicon where it has the term, otherwise neighbours in the model's word space."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interlingua.applications.candidates import COGNATE_DISTANCE, NEIGHBOURS, Query, spelt_like
from interlingua.applications.reranker import Reranker
from interlingua.applications.solr import query_terms, quoted
from interlingua.applications.vectors import plane
from interlingua.applications.words import Space, highest
from interlingua.corpus.lexicon import Lexicon
from interlingua.errors import UserError

COPY = "cp"
PUNCTUATION = ".,;:!?*'\"()[]{}¿¡«»„“”‘’…"


class Translation(NamedTuple):
    lang: str  # or COPY
    text: str

    def __str__(self) -> str:
        return f"{self.lang}::{quoted(self.text) if ' ' in self.text else self.text}"


class Neighbour(NamedTuple):
    lang: str
    text: str
    cosine: float
    point: list[float]


@dataclass(frozen=True)
class Expander:
    space: Space
    reranker: Reranker | None

    def expand(self, query: str, lang: str, top: int, lexicons: Mapping[str, Lexicon]) -> list[Translation]:
        """The whole query is looked up, then each phrase, then each word; for every language apart."""

        def look_up(text: str, targets: Sequence[str], parts: Sequence[str]) -> Iterator[Translation]:
            known = {target: found for target in targets if (found := lexicons.get(target, {}).get(text.lower()))}
            yield from (Translation(target, word) for target, found in known.items() for word in found[:top])
            if missing := [target for target in targets if target not in known]:
                for part in parts:
                    yield from look_up(part, missing, _words(part))
                if not parts:
                    yield from self._translate(text, lang, missing, top)

        terms = query_terms(query)
        targets = [target for target in self.space.units if target != lang]
        return list(dict.fromkeys(look_up(" ".join(terms), targets, terms))) if terms else []

    def _translate(self, word: str, lang: str, targets: Sequence[str], top: int) -> Iterator[Translation]:
        """An unknown word gets its cognates, or else goes part by part. It may be a name, so it is copied as well."""
        known, parts = self.space.units[lang].word(word) is not None, self.space.units[lang].split(word)
        for target in targets:
            goal = self.space.units[target]
            cognates = [] if known else spelt_like(word, goal, top, COGNATE_DISTANCE)
            found = cognates or self._part_by_part(parts, lang, target, top)
            yield from (Translation(target, goal.texts[number]) for number in found)
        if not known:
            yield Translation(COPY, word)

    def _part_by_part(self, parts: Sequence[int], lang: str, target: str, top: int) -> Iterator[int]:
        previous = None
        for part in parts:
            best = self.best(Query(lang, target, part, len(parts) > 1, previous), top)
            previous = part, best[0]
            yield from best

    def best(self, query: Query, top: int) -> list[int]:
        if self.reranker:
            chosen, features = self.reranker.candidates(query, max(NEIGHBOURS, top))
            return chosen[self.reranker.order(features)[:top]].tolist()
        cosines = self.space.cosines(query.source, query.unit, query.target)
        return highest(self.space.csls(query.source, query.target, cosines), top).tolist()

    def neighbours(self, word: str, lang: str) -> list[Neighbour]:
        """The word itself, then its nearest words in each language, with their places on a map."""
        if (number := self.space.units[lang].word(word)) is None:
            raise UserError(f"'{word}' is not among the '{lang}' words that the model knows, so it has no map")
        found = {(lang, number): 1.0}
        for target in self.space.units:
            cosines = self.space.cosines(lang, number, target)
            found |= {(target, int(other)): float(cosines[other]) for other in highest(cosines, NEIGHBOURS)}
        points = plane(np.array([self.space.units[own].vectors[other] for own, other in found]))
        return [
            Neighbour(own, self.space.units[own].texts[other], round(cosine, 3), point)
            for ((own, other), cosine), point in zip(found.items(), points, strict=True)
        ]


def _words(term: str) -> list[str]:
    """A phrase's words, or a word without the punctuation around it; nothing if the term is that already."""
    words = [word.strip(PUNCTUATION) for word in term.split() if any(map(str.isalnum, word))]
    return [] if words == [term] else words
