"""Pairs that the model makes itself, for the directions that have no corpus.

Of a German-English batch, it translates the English into French. German into that French is distillation from the
pivot, and that French into the German is back-translation.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice, permutations
from typing import NamedTuple

import numpy as np

from interlingua.config import Direction, Pair
from interlingua.inference.beam import TorchTranslator
from interlingua.model.system import System
from interlingua.symbols import EOS
from interlingua.training.batches import Batch, Side

_LOOP = re.compile(r"(.)\1\1|(..+)\2", re.DOTALL)  # a subword three times in a row, or several twice


class Choice(NamedTuple):
    translation: Pair  # a trained direction, from one of the batch's languages into a third
    routes: tuple[Pair, ...]  # the untrained directions between the batch's other language and the third


class SelfTraining:
    def __init__(self, directions: Collection[Direction], frozen: Collection[str], share: float, seed: int) -> None:
        """`directions` are all that have a corpus, a base model's included."""
        self._trained = {own.languages for own in directions if own.source != own.target}
        self._sources, self._targets = ({own.languages[end] for own in directions} for end in (0, 1))
        self._frozen, self._share, self._seed = set(frozen), share, seed
        self._choices: dict[Pair, list[Choice]] = {}

    def choices(self, pair: Pair) -> list[Choice]:
        if pair not in self._choices:
            self._choices[pair] = [
                Choice((pivot, third), routes)
                for pivot, other in permutations(pair)
                for third in sorted(self._targets - set(pair))
                if (pivot, third) in self._trained and (routes := self._untrained(other, third))
            ]
        return self._choices[pair]

    def _untrained(self, *languages: str) -> tuple[Pair, ...]:
        return tuple(
            (source, target)
            for source, target in permutations(languages, 2)
            if source in self._sources and target in self._targets and (source, target) not in self._trained
            if not self._frozen.issuperset(languages)
        )

    def choose(self, batches: Sequence[Batch], update: int) -> list[Batch]:
        """Some of the batches get a third language. Those of one pair get the same, to be translated together."""
        random, chosen, extended = np.random.default_rng([self._seed, update, 2]), dict[Pair, Choice](), []
        for batch in batches:
            first, second = batch.sides
            if (choices := self.choices((first, second))) and random.random() < self._share:
                choice = chosen.setdefault((first, second), choices[random.integers(len(choices))])
                routes = batch.routes or ((first, second), (second, first))
                extended.append(replace(batch, routes=routes, made=choice.routes, to_translate=choice.translation))
            else:
                extended.append(batch)
        return extended


def translate_third_sides(batches: Sequence[Batch], system: System) -> list[Batch]:
    """Greedily, and without dropout."""
    system.eval()
    finished, waiting = list[Batch](), defaultdict[Pair, list[Batch]](list)
    for batch in batches:
        (waiting[batch.to_translate] if batch.to_translate else finished).append(batch)
    for (source, target), own in waiting.items():
        sides = [batch.sides[source] for batch in own]
        ids, lengths = np.concatenate([side.ids for side in sides]), np.concatenate([side.lengths for side in sides])
        translator = TorchTranslator(system.language(source), system.language(target), system.starts[target])
        cap = 2 * int(lengths.max()) + 2  # tighter than a test's: one looping sentence holds up the whole update
        found = (best[0].ids if best else [] for best in translator.search_batch(ids, lengths, cap))
        for batch, side in zip(own, sides, strict=True):
            finished += _with_third_side(batch, target, list(islice(found, len(side.lengths))), cap)
    return finished


def _with_third_side(batch: Batch, lang: str, written: list[list[int]], cap: int) -> Iterator[Batch]:
    """Rows whose translation loops go on without it. A model that learnt from its loops would write ever more."""
    sound = np.array([len(pieces) < cap and not _LOOP.search("".join(map(chr, pieces))) for pieces in written])
    if not sound.all():
        yield Batch({own: side.rows(~sound) for own, side in batch.sides.items()}, batch.routes)
    if kept := [[*pieces, EOS] for pieces in compress(written, sound)]:
        made = Side(np.arange(len(kept)), np.array(list(map(len, kept))), np.concatenate(kept), None)
        yield Batch(
            {own: side.rows(sound) for own, side in batch.sides.items()} | {lang: made}, batch.routes, batch.made
        )
