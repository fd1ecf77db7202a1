"""Current score files, and the one long table of all their rows."""

import csv
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from interlingua.files import write_text
from interlingua.layout import Layout
from interlingua.report.items import Selection
from interlingua.scores import Scores, read_scores

COLUMNS = ("variant", "seed", "task", "dataset", "subject", "method", "step", "repeat", "metric", "value")
_KEY = ["variant", "task", "dataset", "subject", "metric", "repeat", "method", "step"]
MISMATCHED = "scored on other test data"


class Results:
    """`left_out` says of each score file that must not be read, by its relative path, why not."""

    def __init__(self, layout: Layout, selection: Selection, left_out: Mapping[Path, str] | None = None) -> None:
        left_out = left_out or {}
        self.layout, self.seeds = layout, selection.seeds
        self.problems = {key: left_out[path] for key, path in selection.files.items() if path in left_out}
        read = {key: read_scores(layout.root / path) for key, path in selection.files.items() if path not in left_out}
        test_data = {name: scores.test_data for (_, _, name), scores in reversed(read.items()) if scores.test_data}
        self.files: dict[tuple[str, int, str], Scores] = {}
        for key, scores in read.items():
            if scores.test_data == test_data.get(key[2], ""):
                self.files[key] = scores
            else:
                self.problems[key] = MISMATCHED
        shared = [(("", ""), read_scores(layout.root / path)) for path in selection.shared if path not in left_out]
        records = [
            {"variant": variant, "seed": seed, **row._asdict()}
            for (variant, seed, *_), scores in [*self.files.items(), *shared]
            for row in scores.rows
        ]
        self.frame = pd.DataFrame(records, columns=list(COLUMNS), dtype=object)  # so that a count stays whole

    def select(self, **equal: str) -> pd.DataFrame:
        return self.frame[(self.frame[list(equal)] == list(equal.values())).all(axis=1)]

    @cached_property
    def _places(self) -> dict[Any, Any]:
        return dict(self.frame.groupby(_KEY, sort=False).indices)

    def by_seed(
        self,
        variant: str,
        task: str,
        dataset: str,
        subject: str,
        metric: str,
        repeat: str = "",
        method: str = "",
        step: str = "",
    ) -> dict[int, float]:
        rows = self.frame.iloc[self._places.get((variant, task, dataset, subject, metric, repeat, method, step), [])]
        return dict(zip(rows["seed"], rows["value"], strict=True))

    def distinct(self, task: str, column: str, **equal: str) -> list[str]:
        """The values that a column takes in a task's rows, in their order."""
        return list(self.select(task=task, **equal)[column].unique())

    def details(self, variant: str, name: str) -> list[dict[str, Any]]:
        """For each seed that has this score file, in order."""
        return [scores.details for (own, _, file), scores in self.files.items() if (own, file) == (variant, name)]

    def first_detail(self, key: str) -> Any:
        """One that all models share."""
        return next(scores.details[key] for scores in self.files.values() if key in scores.details)

    def write_metrics(self) -> None:
        text = self.frame.to_csv(sep="\t", index=False, lineterminator="\n", quoting=csv.QUOTE_NONE, na_rep="nan")
        write_text(self.layout.metrics, text)
