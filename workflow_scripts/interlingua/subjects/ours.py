"""A model folder of an experiment, as a subject. It meets every protocol."""

import logging
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.api import Model
from interlingua.config import find_language
from interlingua.corpus.seen import Seen, seen_by
from interlingua.inference import Precision
from interlingua.job import Job
from interlingua.layout import Layout

log = logging.getLogger(__name__)


class OurModel(Model):
    def __init__(self, folder: Path, layout: Layout, job: Job, precision: Precision = "float32") -> None:
        super().__init__(folder, device=job.device() if job.gpus else "cpu", threads=job.threads, precision=precision)
        self._layout, self._job = layout, job

    @cached_property
    def seen(self) -> Seen:
        return seen_by(self.folder.path)

    @property
    def history(self) -> list[dict[str, Any]]:
        return list(self.folder.training["history"])

    def translates(self, source: str, target: str) -> bool:
        sources, targets = zip(*(own.languages for own in self.folder.directions), strict=True)
        return bool(find_language(source, set(sources)) and find_language(target, set(targets)))

    def tokenized(self, lines: Iterable[str], lang: str) -> list[str]:
        return list(map(self.pipeline(lang).thesis_tokens, lines))

    def embed_without_context(self, lines: Iterable[str], lang: str) -> np.ndarray:
        return self.encoder(lang).bags(self.ids(lines, lang))

    def with_states(self, matrix: np.ndarray, offset: np.ndarray) -> Model:
        """It translates from `states @ matrix + offset`."""
        import torch

        from interlingua.inference.beam import TorchTranslator

        def change(states: torch.Tensor) -> torch.Tensor:
            return states @ torch.from_numpy(matrix).to(states) + torch.from_numpy(offset).to(states)

        def translator(source: str, target: str) -> TorchTranslator:
            reader, writer = map(self._decoding_languages, (source, target))
            return TorchTranslator(reader, writer, self.folder.starts[target], change=change)

        changed = copy(self)
        changed._translators = lru_cache(translator)
        return changed

    def snapshots(self) -> Iterator[tuple[int, "OurModel"]]:
        last = max(self.folder.training["chosen_updates"])
        for update, name in self.folder.training.get("snapshots", {}).items():
            if not (folder := self._layout.root / name).exists():
                log.warning("the curve lacks update %s: %s is gone", update, folder)
            elif int(update) < last:
                yield int(update), OurModel(folder, self._layout, self._job)
        yield last, self
