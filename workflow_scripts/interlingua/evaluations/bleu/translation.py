"""Translating a test set. One job takes one source language into all others, directly and through a pivot."""

import logging
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from interlingua.config import Decoding, Direction
from interlingua.evaluations.base import ModelStep
from interlingua.files import read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.subjects import Translates
from interlingua.workflow.step import Bundle, Step, import_path

log = logging.getLogger(__name__)


class Pivots:
    """Which language a zero-shot direction can go through, so that both legs are supervised."""

    def __init__(self, supervised: Collection[Direction], preferred: str | None) -> None:
        self._legs = {own.languages for own in supervised}
        degree = Counter(lang for leg in self._legs for lang in leg)
        self._order = sorted(degree, key=lambda lang: (lang != preferred, -degree[lang], lang))

    def of(self, direction: Direction) -> str | None:
        """The preferred language if it serves, else the one in most directions. None for a supervised direction."""
        source, target = direction.languages
        serving = (via for via in self._order if {(source, via), (via, target)} <= self._legs)
        return None if direction.languages in self._legs else next(serving, None)


class OneDirection(ModelStep):
    wildcards = "{variant}.seed{seed}.{dataset}.{direction}"

    dataset: str
    direction: Direction
    part: str
    decoding: Decoding

    def inputs(self, layout: Layout) -> list[Path]:
        return [*self.subject_files(layout), layout.references(self.part, self.direction.source)]


class Direct(OneDirection):
    @classmethod
    def rule(cls) -> str:
        return Translate.rule()

    def outputs(self, layout: Layout) -> list[Path]:
        return direct_files(layout, self.variant, self.seed, self.dataset, self.direction)

    def optional_files(self, layout: Layout) -> list[Path]:
        return self.outputs(layout) if self.reference else []


class Pivoted(OneDirection):
    pivot: str

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.pivot_translation(self.variant, self.seed, self.dataset, self.direction)]

    def optional_files(self, layout: Layout) -> list[Path]:
        return self.outputs(layout)


def direct_files(layout: Layout, variant: str, seed: int, dataset: str, direction: Direction) -> list[Path]:
    """A translation's text, and its tokens."""
    return [layout.translation(variant, seed, dataset, direction, suffix) for suffix in ("txt", "tok")]


class Translate(ModelStep, Bundle):
    wildcards = "{variant}.seed{seed}.{dataset}.{lang}"

    dataset: str
    lang: str
    parts: dict[Direction, str]
    pivot: str | None  # the preferred one; None if there is no third language
    decoding: Decoding

    def inputs(self, layout: Layout) -> list[Path]:
        texts = (layout.references(part, self.lang) for part in dict.fromkeys(self.parts.values()))
        return [*self.subject_files(layout), *texts]

    def outputs(self, layout: Layout) -> list[Path]:
        return list(dict.fromkeys([*self._direct(layout), *self.optional_files(layout)]))

    def _direct(self, layout: Layout) -> list[Path]:
        return [path for own in self.parts for path in direct_files(layout, self.variant, self.seed, self.dataset, own)]

    def optional_files(self, layout: Layout) -> list[Path]:
        """Only the trained model says which directions are zero-shot, and only a reference which it has."""
        if self.reference:
            return self._direct(layout)
        directions = self.parts if self.pivot else {}
        return [layout.pivot_translation(self.variant, self.seed, self.dataset, own) for own in directions]

    def pieces(self) -> list[Step]:
        """The direct translations come first, as the first legs are among them."""
        shared: dict[str, Any] = dict(**self.model, dataset=self.dataset, decoding=self.decoding)
        each: list[dict[str, Any]] = [
            shared | dict(direction=direction, part=part) for direction, part in self.parts.items()
        ]
        return [*(Direct(**own) for own in each), *(Pivoted(**own, pivot=self.pivot) for own in each if self.pivot)]

    def pieces_for(self, files: Collection[Path], layout: Layout) -> list[Step]:
        """Any direct translation may be a pivot translation's first leg."""
        asked = super().pieces_for(files, layout)
        pivoted: list[Step] = [piece for piece in asked if isinstance(piece, Pivoted)]
        return [*(piece for piece in self.pieces() if isinstance(piece, Direct)), *pivoted] if pivoted else asked

    def worker(self, layout: Layout, job: Job) -> Callable[[Any], None]:
        return _Worker(self, layout, job).run

    def code(self) -> list[str]:
        return [*super().code(), import_path(_Worker)]


class _Worker:
    def __init__(self, step: Translate, layout: Layout, job: Job) -> None:
        self.step, self.layout, self.job = step, layout, job
        self._first_legs: dict[tuple[str, str], list[str]] = {}

    @cached_property
    def _subject(self) -> Translates:
        return self.step.subject(self.layout, self.job)

    @cached_property
    def _pivots(self) -> Pivots:
        return Pivots(self.step.supervised(self.layout), self.step.pivot)

    def run(self, piece: Direct | Pivoted) -> None:
        outputs, (source, target) = piece.outputs(self.layout), piece.direction.languages
        if piece.reference and not self._subject.translates(source, target):
            for path in outputs:
                path.unlink(missing_ok=True)
        elif isinstance(piece, Direct):
            log.info("%s", piece.direction)
            for path, lines in zip(outputs, self._translate(self._text(piece.part), source, target), strict=True):
                write_lines(path, lines)
        elif via := self._pivots.of(piece.direction):
            log.info("%s through %s", piece.direction, via)
            write_lines(outputs[0], self._translate(self._first_leg(piece.part, via), via, target)[0])
        else:
            outputs[0].unlink(missing_ok=True)  # of an earlier model

    def _text(self, part: str) -> list[str]:
        return list(read_lines(self.layout.references(part, self.step.lang)))

    def _translate(self, lines: list[str], source: str, target: str) -> tuple[list[str], list[str]]:
        return self._subject.translate_both(lines, source, target, **dict(self.step.decoding))

    def _first_leg(self, part: str, via: str) -> list[str]:
        step, leg = self.step, Direction.of(self.step.lang, via)
        if step.parts.get(leg) == part:
            return list(read_lines(self.layout.translation(step.variant, step.seed, step.dataset, leg)))
        if (part, via) not in self._first_legs:  # the pivot has other sentences in this set, or none
            self._first_legs[part, via] = self._translate(self._text(part), step.lang, via)[0]
        return self._first_legs[part, via]
