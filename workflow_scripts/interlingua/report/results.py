"""Current score files, and the one long table of all their rows."""

import csv
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from interlingua.files import write_text
from interlingua.layout import Layout
from interlingua.report.items import Marks, Selection
from interlingua.scores import ZERO_SHOT, Score, Scores, read_scores

COLUMNS = (
    "variant",
    "seed",
    "task",
    "dataset",
    "subject",
    "method",
    "step",
    "repeat",
    "metric",
    "value",
    "supervision",
)
MISMATCHED = "scored on other test data"


class Values(NamedTuple):
    by_seed: dict[int, float]
    supervision: str = ""

    @property
    def is_zero_shot(self) -> bool:
        return self.supervision == ZERO_SHOT


class Results:
    """`left_out` says of each score file that must not be read, by its relative path, why not.

    `marks` are for those files of release 0.1 that score directions.
    """

    def __init__(
        self,
        layout: Layout,
        selection: Selection,
        left_out: Mapping[Path, str] | None = None,
        marks: Mapping[Path, Marks] | None = None,
    ) -> None:
        left_out, marks = left_out or {}, marks or {}
        self.layout, self.seeds, self._seeds_of = layout, selection.seeds, selection.seeds_of
        self.problems = {key: left_out[path] for key, path in selection.files.items() if path in left_out}
        read = {key: read_scores(layout.root / path) for key, path in selection.files.items() if path not in left_out}
        for key, path in selection.files.items():
            if key in read and path in marks:
                read[key] = read[key].marked(marks[path].supervised, marks[path].unknown)
        test_data = {name: scores.test_data for (_, _, name), scores in reversed(read.items()) if scores.test_data}
        self.files: dict[tuple[str, int, str], Scores] = {}
        for key, scores in read.items():
            if selection.mixes_test_data or scores.test_data == test_data.get(key[2], ""):
                self.files[key] = scores
            else:
                self.problems[key] = MISMATCHED
        shared: list[tuple[Any, Scores]] = [
            (("", ""), read_scores(layout.root / path)) for path in selection.shared if path not in left_out
        ]
        self._subjects: dict[str, list[str]] = {}
        self._headlines: dict[tuple[tuple[str, int, str], str], dict[str, Score]] = {}
        self._rows = [(key[0], key[1], row) for key, scores in [*self.files.items(), *shared] for row in scores.rows]

    def seeds_of(self, variant: str) -> list[int]:
        return self._seeds_of.get(variant, self.seeds)

    @cached_property
    def frame(self) -> pd.DataFrame:
        records = [(variant, seed or "", *row) for variant, seed, row in self._rows]
        frame = pd.DataFrame(
            records, columns=["variant", "seed", *Score._fields], dtype=object
        )  # so that a count stays whole
        return frame[list(COLUMNS)]

    def select(self, **equal: str) -> pd.DataFrame:
        return self.frame[(self.frame[list(equal)] == list(equal.values())).all(axis=1)]

    @cached_property
    def _values(self) -> dict[tuple[str, ...], Values]:
        found: dict[tuple[str, ...], Values] = {}
        for variant, seed, row in self._rows:
            key = variant, row.task, row.dataset, row.subject, row.metric, row.repeat, row.method, row.step
            values = found.setdefault(key, Values({}, row.supervision))
            assert values.supervision == row.supervision, "a variant's seeds train on the same directions"
            values.by_seed[seed] = row.value
        return found

    def values(
        self,
        variant: str,
        task: str,
        dataset: str,
        subject: str,
        metric: str,
        repeat: str = "",
        method: str = "",
        step: str = "",
    ) -> Values:
        return self._values.get((variant, task, dataset, subject, metric, repeat, method, step), Values({}))

    def by_seed(self, *key: str, **more: str) -> dict[int, float]:
        """Of the arguments of `values`."""
        return self.values(*key, **more).by_seed

    def of_subjects(
        self, variant: str, task: str, dataset: str, subjects: Iterable[str], metric: str, method: str = ""
    ) -> dict[str, Values]:
        """Those that have any."""
        found = {own: self.values(variant, task, dataset, own, metric, method=method) for own in subjects}
        return {subject: values for subject, values in found.items() if values.by_seed}

    def headlines(self, file: tuple[str, int, str], metric: str) -> dict[str, Score]:
        """A score file's rows of a metric that have no method, step or repeat, by subject."""
        if (file, metric) not in self._headlines:
            rows = (row for row in self.files[file].rows if not (row.method or row.step or row.repeat))
            self._headlines[file, metric] = {row.subject: row for row in rows if row.metric == metric}
        return self._headlines[file, metric]

    def distinct(self, task: str, column: str, **equal: str) -> list[str]:
        """The values that a column takes in a task's rows, in their order."""
        return list(self.select(task=task, **equal)[column].unique())

    def subjects(self, task: str) -> list[str]:
        if task not in self._subjects:
            self._subjects[task] = self.distinct(task, "subject")
        return self._subjects[task]

    def details(self, variant: str, name: str) -> list[dict[str, Any]]:
        """For each seed that has this score file, in order."""
        return [scores.details for (own, _, file), scores in self.files.items() if (own, file) == (variant, name)]

    def first_detail(self, key: str) -> Any:
        """One that all models share."""
        return next(scores.details[key] for scores in self.files.values() if key in scores.details)

    def write_metrics(self) -> None:
        text = self.frame.to_csv(sep="\t", index=False, lineterminator="\n", quoting=csv.QUOTE_NONE, na_rep="nan")
        write_text(self.layout.metrics, text)
