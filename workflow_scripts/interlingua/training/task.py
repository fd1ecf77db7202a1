"""What one training is: its settings and data, and the name that both give it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import sentencepiece

from interlingua.config import Variant, languages_of, pairs_of
from interlingua.files import fingerprint, sha256
from interlingua.layout import Layout
from interlingua.model.folder import WEIGHTS, ModelFolder, write_model
from interlingua.training.batches import Batch, Bitext, Store


@dataclass(frozen=True)
class Task:
    layout: Layout  # of the model's vocabulary
    settings: Variant
    directions: list[str]
    seed: int
    base: ModelFolder | None = None  # a model to add languages to; all of it stays frozen

    @property
    def languages(self) -> list[str]:
        return languages_of(self.directions)

    @property
    def arrays(self) -> tuple[str, ...]:
        return ("ids", "offsets") if self.settings.model.pos_head == "none" else ("ids", "offsets", "tags")

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The hash of every file that the training reads."""
        layout = self.layout
        files = [layout.pairs, *([self.base.path / WEIGHTS] if self.base else [])]
        for lang in self.languages:
            files += [
                layout.truecaser(lang),
                layout.subwords(lang),
                *(layout.array(lang, name) for name in self.arrays),
            ]
        return {file.name: sha256(file) for file in files}

    def identity(self, engine: str, code: str) -> str:
        """Stopping rules aside: they only say how far along one path of updates to go."""
        settings = self.settings.model_dump(include={"model", "training"}, exclude_defaults=True)
        return fingerprint([self.inputs, settings, self.directions, self.seed, engine, code])

    @cached_property
    def vocabularies(self) -> dict[str, int]:
        own = {
            lang: sentencepiece.SentencePieceProcessor(model_proto=self.layout.subwords(lang).read_bytes()).vocab_size()
            for lang in self.languages
        }
        return (self.base.vocabularies if self.base else {}) | own

    def write_model(self, folder: Path, weights: Mapping[str, np.ndarray], training: Mapping[str, object]) -> None:
        text_folders = dict.fromkeys(self.base.vocabularies, self.base.path) if self.base else {}
        text_folders |= {lang: self.layout.subwords(lang).parent for lang in self.languages}
        directions = [*(self.base.directions if self.base else []), *self.directions]
        write_model(folder, self.settings.model, weights, text_folders, directions, training)

    @cached_property
    def stores(self) -> dict[str, Store]:
        return {
            lang: Store(*(np.asarray(np.load(self.layout.array(lang, name), mmap_mode="r")) for name in self.arrays))
            for lang in self.languages
        }

    def bitexts(self) -> list[Bitext]:
        with np.load(self.layout.pairs) as rows:
            return [self._bitext(pair, rows["-".join(pair)], self.seed) for pair in pairs_of(self.directions)]

    def valid_batches(self) -> list[Batch]:
        rows = np.arange(np.load(self.layout.pairs)["valid_rows"]).repeat(2).reshape(-1, 2)
        return [batch for pair in pairs_of(self.directions) for batch in self._bitext(pair, rows, 0)]

    def _bitext(self, pair: tuple[str, str], rows: np.ndarray, seed: int) -> Bitext:
        return Bitext(pair, rows, self.stores, self.settings.training.batch_tokens, seed)
