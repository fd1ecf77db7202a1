"""What one training works on: its variant, its directions and its prepared data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from interlingua.config import Architecture, Direction, Variant, languages_of
from interlingua.corpus.seen import Seen, seen_in_corpus
from interlingua.files import remove
from interlingua.layout import OWN, Layout, subwords_name
from interlingua.model.folder import SEEN, WEIGHTS, ModelFolder, text_files, write_model
from interlingua.model.sizing import with_equal_weights
from interlingua.text.subwords import Subwords
from interlingua.training.base_model import grown
from interlingua.training.batches import Bitext
from interlingua.training.data import PreparedData
from interlingua.workflow.digests import digest
from interlingua.workflow.variant_data import TrainingData


@dataclass(frozen=True)
class Task:
    layout: Layout  # of the model's vocabulary
    variant: Variant
    asked: list[Direction]
    seed: int
    base: ModelFolder | None = None  # a model to add languages to, or to fine-tune
    selection: TrainingData = field(default_factory=TrainingData)

    @cached_property
    def data(self) -> PreparedData:
        return PreparedData(self.layout, self.variant, self.asked, self.selection)

    @property
    def directions(self) -> list[Direction]:
        return self.data.directions

    @property
    def languages(self) -> list[str]:
        return sorted({*languages_of(self.directions), *self.selection.monolingual.values()})

    @property
    def frozen(self) -> list[str]:
        return list(self.base.vocabularies) if self.base and not self.variant.training.fine_tune else []

    @property
    def denoised(self) -> list[str]:
        return [lang for lang in self.languages if self.variant.training.denoising and lang not in self.frozen]

    @property
    def all_directions(self) -> list[Direction]:
        """A base model's too. Denoising German counts as `de-de`."""
        inherited = self.base.directions if self.base else []
        return list(dict.fromkeys([*inherited, *self.directions, *(Direction.of(own, own) for own in self.denoised)]))

    @cached_property
    def shape(self) -> Architecture:
        if self.base:
            return grown(self.base, self.variant.model, self.languages)
        if not self.variant.model.equal_weights:
            return self.variant.model
        own = {lang: len(Subwords(self.layout.using(OWN).subwords(lang).read_bytes())) for lang in self.languages}
        return with_equal_weights(self.variant.model, self.vocabularies, own)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The digest of every file that shapes the weights."""
        files = [*self.data.files, *([self.base.path / WEIGHTS] if self.base else [])]
        found = {file.name: digest(file, self.layout) for file in files}
        if self.variant.model.equal_weights:
            found["width"] = f"{self.shape.width}x{self.shape.feed_forward}"
        return found

    def hold_inputs(self, writes_model: bool) -> None:
        """Read now what is needed days later, when another run may have replaced the files."""
        _ = self._text_files, self.data.valid_batches, writes_model and self._seen

    @cached_property
    def _text_files(self) -> dict[str, bytes]:
        inherited = text_files(self.base.path, self.base.vocabularies) if self.base else {}
        return inherited | text_files(self.layout.text, self.languages)

    @cached_property
    def _seen(self) -> Seen:
        return seen_in_corpus(self.layout, self.languages, self.base.path if self.base else None)

    @cached_property
    def vocabularies(self) -> dict[str, int]:
        own = {lang: len(Subwords(self._text_files[subwords_name(lang)])) for lang in self.languages}
        return (self.base.vocabularies if self.base else {}) | own

    def write_model(self, folder: Path, weights: Mapping[str, np.ndarray], training: Mapping[str, object]) -> None:
        self._write(folder, weights, self._text_files | {SEEN: self._seen.to_bytes()}, training)

    def write_snapshot(self, folder: Path, weights: Mapping[str, np.ndarray], update: int) -> None:
        remove(folder)  # after a kill, its update is run again
        self._write(folder, weights, self._text_files, {"update": update})

    def _write(
        self, folder: Path, weights: Mapping[str, np.ndarray], files: dict[str, bytes], training: Mapping[str, object]
    ) -> None:
        write_model(folder, self.shape, weights, self.vocabularies, files, self.all_directions, training)

    def bitexts(self) -> list[Bitext]:
        return self.data.bitexts(self.seed)
