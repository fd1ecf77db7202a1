"""What one training works on: its variant, its directions and its prepared data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import sentencepiece

from interlingua.config import Direction, Pair, Variant, languages_of, pairs_of
from interlingua.corpus.bitexts import training_rows, valid_rows
from interlingua.corpus.seen import Seen, seen_in_corpus
from interlingua.files import remove
from interlingua.layout import Layout, subwords_name
from interlingua.model.folder import SEEN, WEIGHTS, ModelFolder, text_files, write_model
from interlingua.training.batches import Batch, Bitext, Store
from interlingua.workflow.digests import digest


@dataclass(frozen=True)
class Task:
    layout: Layout  # of the model's vocabulary
    variant: Variant
    directions: list[Direction]
    seed: int
    base: ModelFolder | None = None  # a model to add languages to; all of it stays frozen

    @property
    def languages(self) -> list[str]:
        return languages_of(self.directions)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The digest of every file that shapes the weights."""
        layout = self.layout
        files = [layout.pairs, *([self.base.path / WEIGHTS] if self.base else [])]
        for lang in self.languages:
            arrays = (layout.array(lang, name) for name in self.variant.model.arrays)
            files += [layout.truecaser(lang), layout.subwords(lang), *arrays]
        return {file.name: digest(file, layout) for file in files}

    def hold_inputs(self, writes_model: bool) -> None:
        """Read now what is needed days later, when another run may have replaced the files."""
        _ = self._text_files, self.valid_batches, writes_model and self._seen

    @cached_property
    def _text_files(self) -> dict[str, bytes]:
        inherited = text_files(self.base.path, self.base.vocabularies) if self.base else {}
        return inherited | text_files(self.layout.text, self.languages)

    @cached_property
    def _seen(self) -> Seen:
        return seen_in_corpus(self.layout, self.languages, self.base.path if self.base else None)

    @cached_property
    def vocabularies(self) -> dict[str, int]:
        own = {
            lang: sentencepiece.SentencePieceProcessor(model_proto=self._text_files[subwords_name(lang)]).vocab_size()
            for lang in self.languages
        }
        return (self.base.vocabularies if self.base else {}) | own

    def write_model(self, folder: Path, weights: Mapping[str, np.ndarray], training: Mapping[str, object]) -> None:
        self._write(folder, weights, self._text_files | {SEEN: self._seen.to_bytes()}, training)

    def write_snapshot(self, folder: Path, weights: Mapping[str, np.ndarray], update: int) -> None:
        remove(folder)  # after a kill, its update is run again
        self._write(folder, weights, self._text_files, {"update": update})

    def _write(
        self, folder: Path, weights: Mapping[str, np.ndarray], files: dict[str, bytes], training: Mapping[str, object]
    ) -> None:
        directions = [*(self.base.directions if self.base else []), *self.directions]
        write_model(folder, self.variant.model, weights, self.vocabularies, files, directions, training)

    @cached_property
    def stores(self) -> dict[str, Store]:
        names = self.variant.model.arrays
        return {
            lang: Store(*(np.asarray(np.load(self.layout.array(lang, name), mmap_mode="r")) for name in names))
            for lang in self.languages
        }

    def bitexts(self) -> list[Bitext]:
        return [self._bitext(pair, training_rows(self.layout, pair), self.seed) for pair in pairs_of(self.directions)]

    @cached_property
    def valid_batches(self) -> list[Batch]:
        found = ((pair, valid_rows(self.layout, pair)) for pair in pairs_of(self.directions))
        return [batch for pair, rows in found if rows is not None for batch in self._bitext(pair, rows, 0)]

    def _bitext(self, pair: Pair, rows: np.ndarray, seed: int) -> Bitext:
        return Bitext(pair, rows, self.stores, self.variant.training.batch_tokens, seed)
