"""Fitting a reranker on lexicons: one part for the maps, one for the learners, one to choose among those."""

import logging
import random
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.preprocessing import StandardScaler

from interlingua.applications.candidates import Query
from interlingua.applications.learners import LEARNERS, fit_learner
from interlingua.applications.reranker import Reranker
from interlingua.applications.words import Space
from interlingua.config import Direction
from interlingua.corpus.lexicon import Lexicon
from interlingua.errors import UserError

log = logging.getLogger(__name__)

FOLDS = ("map", "map", "learn", "learn", "learn", "learn", "learn", "choose")
MOST_TERMS = {"learn": 6000, "choose": 1500}
FEWEST_EXAMPLES = 10


class Term(NamedTuple):
    source: str
    target: str
    text: str
    translations: list[str]  # in lower case


def split_terms(lexicons: Mapping[Direction, Lexicon]) -> dict[str, list[Term]]:
    """A source word's entries stay together. No pair of the maps comes back reversed in another part."""
    folds: dict[str, list[Term]] = {fold: [] for fold in FOLDS}
    for direction, lexicon in lexicons.items():
        source, target = direction.languages
        for text, translations in lexicon.items():
            fold = FOLDS[zlib.crc32(f"{source} {text}".encode()) % len(FOLDS)]
            folds[fold].append(Term(source, target, text, [word.lower() for word in translations]))
    mapped = {(term.target, term.source, word) for term in folds["map"] for word in term.translations}
    for fold, most in MOST_TERMS.items():
        terms = [term for term in folds[fold] if term[:3] not in mapped]
        folds[fold] = random.Random(0).sample(terms, min(most, len(terms)))
    return folds


def fit(
    unmapped: Space, contexts: Space, lexicons: Mapping[Direction, Lexicon], random_negatives: int, seed: int
) -> Reranker:
    folds = split_terms(lexicons)
    hub = Counter(lang for direction in lexicons for lang in direction.languages).most_common(1)[0][0]
    maps = {lang: _rotation(unmapped, lang, hub, folds["map"]) for lang in unmapped.units}
    reranker = Reranker(unmapped, contexts, maps, {}, {}, LEARNERS[0])

    rng, blocks, labels = random.Random(seed), [], []
    for features, right in _lists(reranker, folds["learn"]):
        positive, wrong = int(right.argmax()), np.flatnonzero(~right).tolist()
        negatives = _negatives(positive, wrong, random_negatives, rng)
        blocks.append(features[[positive, *negatives]])
        labels += [1] + [0] * len(negatives)
    if len(blocks) < FEWEST_EXAMPLES:
        raise UserError(
            f"the lexicons give only {len(blocks)} examples among this model's words; a reranker needs more"
        )
    scaler = StandardScaler()
    standardised = scaler.fit_transform(np.concatenate(blocks))
    reranker.scaler = {"mean": scaler.mean_.astype(np.float32), "scale": scaler.scale_.astype(np.float32)}
    reranker.learners = {name: fit_learner(name, standardised, np.array(labels), seed)[0] for name in LEARNERS}

    held_out = list(_lists(reranker, folds["choose"]))
    hits = {name: sum(right[reranker.order(features, name)[0]] for features, right in held_out) for name in LEARNERS}
    reranker.chosen = max(hits, key=hits.__getitem__)
    results = ", ".join(f"{name} {count}" for name, count in {"csls": sum(r[0] for _, r in held_out), **hits}.items())
    log.info("%s examples; right first in %s held-out lists: %s", len(labels), len(held_out), results)
    return reranker


def _rotation(space: Space, lang: str, hub: str, terms: list[Term]) -> np.ndarray:
    """Onto the hub's space. The identity's rows are among the examples, so little data leaves the space as it is."""
    identity = np.eye(space.units[lang].vectors.shape[1], dtype=np.float32)
    rows = {own: list(identity) for own in (lang, hub)}
    for term in terms:
        if {term.source, term.target} == {lang, hub}:
            for word in term.translations:
                numbers = space.units[term.source].word(term.text), space.units[term.target].word(word)
                if None not in numbers:
                    for own, number in zip(term[:2], numbers, strict=True):
                        rows[own].append(space.units[own].vectors[number])
    return np.asarray(orthogonal_procrustes(rows[lang], rows[hub])[0], np.float32)


def _lists(reranker: Reranker, terms: list[Term]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Features of each part's candidates, and which are right; where both kinds are there.

    A translation counts if it has as many parts as the term. Copies are left out: the fallback makes those.
    """
    space = reranker.space
    for term in terms:
        parts = space.units[term.source].split(term.text)
        splits = (space.units[term.target].split(word) for word in term.translations if word != term.text)
        aligned = [own for own in splits if len(own) == len(parts)]
        for place, part in enumerate(parts if aligned else []):
            previous = (parts[place - 1], aligned[0][place - 1]) if place else None
            chosen, features = reranker.candidates(Query(term.source, term.target, part, len(parts) > 1, previous))
            right = np.isin(chosen, [own[place] for own in aligned])
            if right.any() and not right.all():
                yield features, right


def _negatives(positive: int, wrong: list[int], further: int, rng: random.Random) -> list[int]:
    """The slides' one: the neighbour above in rank five times in six, else below. Then some at random."""
    above, below = [rank for rank in wrong if rank < positive], [rank for rank in wrong if rank > positive]
    neighbour = above[-1] if above and (not below or rng.random() < 5 / 6) else below[0]
    others = [rank for rank in wrong if rank != neighbour]
    return [neighbour, *rng.sample(others, min(further, len(others)))]
