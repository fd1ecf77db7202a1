"""A model folder of an experiment, as a subject. It meets every protocol."""

import logging
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.api import Model
from interlingua.corpus.seen import Seen, seen_by
from interlingua.job import Job
from interlingua.layout import Layout

log = logging.getLogger(__name__)


class OurModel(Model):
    def __init__(self, folder: Path, layout: Layout, job: Job) -> None:
        super().__init__(folder, device=job.device() if job.gpus else "cpu", threads=job.threads)
        self._layout, self._job = layout, job

    @cached_property
    def seen(self) -> Seen:
        return seen_by(self.folder.path)

    @property
    def history(self) -> list[dict[str, Any]]:
        return list(self.folder.training["history"])

    def tokenized(self, lines: Iterable[str], lang: str) -> list[str]:
        return list(map(self.pipeline(lang).thesis_tokens, lines))

    def embed_without_context(self, lines: Iterable[str], lang: str) -> np.ndarray:
        return self.encoder(lang).bags(self.ids(lines, lang))

    def snapshots(self) -> Iterator[tuple[int, "OurModel"]]:
        last = max(self.folder.training["chosen_updates"])
        for update, name in self.folder.training.get("snapshots", {}).items():
            if not (folder := self._layout.root / name).exists():
                log.warning("the curve lacks update %s: %s is gone", update, folder)
            elif int(update) < last:
                yield int(update), OurModel(folder, self._layout, self._job)
        yield last, self
