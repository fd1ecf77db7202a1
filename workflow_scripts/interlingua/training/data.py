"""A training's prepared text, as sequences of batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from interlingua.config import Direction, Pair, Variant, languages_of, pairs_of
from interlingua.corpus.back_translation import array_name
from interlingua.corpus.bitexts import has_bitext, monolingual_rows, origins_file, origins_of, training_rows, valid_rows
from interlingua.errors import UserError
from interlingua.layout import Layout
from interlingua.training.batches import Batch, Bitext, Store
from interlingua.workflow.variant_data import TrainingData

MOST_BACK_TRANSLATED_RATIO = 3  # of subwords; a longer source is a loop, and an empty one is no pair


class _Text(NamedTuple):
    languages: tuple[str, ...]
    rows: np.ndarray
    stores: dict[str, Store]
    routes: tuple[Pair, ...] = ()


@dataclass(frozen=True)
class PreparedData:
    layout: Layout  # of the model's vocabulary
    variant: Variant
    asked: Sequence[Direction]
    selection: TrainingData

    @property
    def files(self) -> list[Path]:
        """All that shape the weights."""
        layout, selection = self.layout, self.selection
        files = [layout.pairs, *[origins_file(layout)] * selection.tells_corpora_apart]
        for lang in self.languages:
            files += [layout.truecaser(lang), layout.subwords(lang)]
            files += [layout.array(lang, name) for name in self.variant.model.arrays]
        for name, direction in selection.back_translated.items():
            files += [
                layout.array(array_name(name, lang), kind)
                for lang in direction.languages
                for kind in ("ids", "offsets")
            ]
        return files

    @property
    def languages(self) -> list[str]:
        return sorted({*languages_of(self.asked), *self.selection.monolingual.values()})

    @cached_property
    def directions(self) -> list[Direction]:
        """A pair that is derived through the pivot may have come out too small."""
        served = {route for own in self._parallel for route in own.routes or (own.languages, own.languages[::-1])}
        return [direction for direction in self.asked if direction.languages in served]

    @cached_property
    def stores(self) -> dict[str, Store]:
        return {lang: self._store(lang, self.variant.model.arrays) for lang in self.languages}

    def _store(self, name: str, arrays: Sequence[str]) -> Store:
        return Store(*(np.asarray(np.load(self.layout.array(name, kind), mmap_mode="r")) for kind in arrays))

    @cached_property
    def _parallel(self) -> list[_Text]:
        found = [own for pair in pairs_of(self.asked) for own in self._from_corpora(pair)]
        found += [self._back_translated(*own) for own in self.selection.back_translated.items()]
        return [own for own in found if len(own.rows)]

    def _from_corpora(self, pair: Pair) -> Iterator[_Text]:
        selection = self.selection
        asked = tuple(own for own in (pair, pair[::-1]) if Direction.of(*own) in self.asked)
        served = tuple(own for own in asked if Direction.of(*own) not in selection.only_back_translated)
        if not served or not has_bitext(self.layout, pair):
            return
        rows = training_rows(self.layout, pair)
        if selection.tells_corpora_apart:
            origins = origins_of(self.layout, pair)
            for corpus, direction in selection.one_way.items():
                if direction.languages in served:
                    yield _Text(pair, rows[origins[:, 0] == corpus], self.stores, (direction.languages,))
            rows = rows[~np.isin(origins, [*selection.dropped, *selection.one_way]).any(1)]
        yield _Text(pair, rows, self.stores, () if served == asked else served)

    def _back_translated(self, name: str, direction: Direction) -> _Text:
        stores = {lang: self._store(array_name(name, lang), ("ids", "offsets")) for lang in direction.languages}
        source, target = (np.diff(own.offsets) for own in stores.values())
        if not len(kept := np.flatnonzero((source > 1) & (source <= MOST_BACK_TRANSLATED_RATIO * target))):
            raise UserError(f"back_translation {name}: every line that its model wrote is blank or far too long")
        (pair,) = pairs_of([direction])
        return _Text(pair, kept.repeat(2).reshape(-1, 2), stores, (direction.languages,))

    def bitexts(self, seed: int) -> list[Bitext]:
        return [self._batched(own, seed) for own in self._parallel]

    def plain_texts(self, seed: int, languages: Sequence[str]) -> list[Bitext]:
        """Each language's distinct sentences, from its corpora and its monolingual files."""
        found = []
        for lang in languages:
            parts = [monolingual_rows(self.layout, n) for n, own in self.selection.monolingual.items() if own == lang]
            real = (own for own in self._parallel if lang in own.languages and own.stores is self.stores)
            if parts := parts + [own.rows[:, own.languages.index(lang)] for own in real]:
                found.append(
                    self._batched(_Text((lang,), np.unique(np.concatenate(parts))[:, None], self.stores), seed)
                )
        return found

    @cached_property
    def valid_batches(self) -> list[Batch]:
        found = ((pair, valid_rows(self.layout, pair)) for pair in pairs_of(self.directions))
        batches = [
            batch
            for pair, rows in found
            if rows is not None
            for batch in self._batched(_Text(pair, rows, self.stores), 0)
        ]
        if not batches:
            raise UserError(f"valid: it has no rows for any of {', '.join(self.directions)}")
        return batches

    def _batched(self, text: _Text, seed: int) -> Bitext:
        return Bitext(text.languages, text.rows, text.stores, self.variant.training.batch_tokens, seed, text.routes)
