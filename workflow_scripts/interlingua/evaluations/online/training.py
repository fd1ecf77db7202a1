"""On-line training as an experiment: on documents less all that is measured, with the selection's precision."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from interlingua.corpus.parallel import read_aligned
from interlingua.corpus.seen import Seen, overlap_key
from interlingua.errors import UserError
from interlingua.evaluations.online import TrainOnline
from interlingua.files import chunks, read_lines, squeeze
from interlingua.job import Job
from interlingua.layout import Layout

if TYPE_CHECKING:
    from interlingua.model.system import System
    from interlingua.subjects.ours import OurModel

KNOWN_BLOCK_ROWS = 150


def train_online(step: TrainOnline, model: "OurModel", layout: Layout, job: Job) -> Path:
    """Returns the finished model."""
    from interlingua.applications.selection import select_pairs

    languages = step.settings.languages
    rows = _known_rows(step.known(layout), languages, model.seen if step.settings.known else Seen())
    known = [
        (model.ids(first, languages[0]), model.ids(second, languages[1]), gold)
        for first, second, gold in _comparable(rows)
    ]

    def measure(system: "System") -> dict[str, float]:
        found = [(set(select_pairs(system, languages, (first, second))), gold) for first, second, gold in known]
        hits = sum(len(accepted & gold) for accepted, gold in found)
        accepted, pairs = (sum(map(len, sets)) for sets in zip(*found, strict=True))
        return {"precision": hits / max(1, accepted), "recall": hits / pairs}

    # What is measured must not be trained on.
    measured = {overlap_key(text) for row in rows for text in row} | _keys(step.test_files(layout, step.tests))

    def unmeasured(path: Path) -> list[str]:
        return [line for line in read_lines(path) if overlap_key(line) not in measured]

    texts = ((unmeasured(first), unmeasured(second)) for first, second in step.documents)
    training = model.online_training(texts, languages, step.settings.recipe, job)
    return training.run(step.states(layout), job.device(take_idle_gpu=True), measure, rows)


def first_difference(documents: list[Path], old_tests: list[Path], new_tests: list[Path]) -> str | None:
    """A line of the documents that only one of two choices of test sets takes out."""
    differing = _keys(old_tests) ^ _keys(new_tests)
    for path in filter(Path.exists, documents if differing else ()):
        for number, line in enumerate(read_lines(path), 1):
            if line.strip() and overlap_key(line) in differing:
                return f"the test sets now take out, or give back, line {number} of the on-line document {path}"
    return None


def _keys(paths: Iterable[Path]) -> set[str]:
    return {overlap_key(line) for path in paths for line in read_lines(path)}


def _known_rows(paths: list[Path], languages: Sequence[str], training: Seen) -> list[tuple[str, ...]]:
    rows = list(dict.fromkeys(tuple(map(squeeze, row)) for row in read_aligned(paths) if all(map(squeeze, row))))
    for side, lang in enumerate(languages):
        seen = training.among((row[side] for row in rows), lang)
        rows = [row for row in rows if row[side] not in seen]
    if len(rows) < 3:
        raise UserError(f"online.known: {paths[0]} has only {len(rows)} rows that training did not see")
    return rows


def _comparable(rows: list[tuple[str, ...]]) -> Iterator[tuple[list[str], list[str], set[tuple[int, int]]]]:
    """Documents from blocks of rows: a third of a block is on both sides, and a third on each side alone."""
    for block in chunks(rows, KNOWN_BLOCK_ROWS):
        random.Random(0).shuffle(block)
        third = len(block) // 3
        first, second = [row[0] for row in block[: 2 * third]], [row[1] for row in block[third : 3 * third]]
        yield first, second, {(third + line, line) for line in range(third)}
