"""The score files on disk, and the one long table of all their rows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from interlingua.files import write_lines
from interlingua.layout import Layout
from interlingua.report.outline import Outline
from interlingua.scores import Row, Scores, read_scores

COLUMNS = ("variant", "seed", "task", "dataset", "subject", "method", "step", "repeat", "metric", "value")


class Results:
    def __init__(self, layout: Layout, outline: Outline) -> None:
        self.layout, self.outline = layout, outline
        self.files: dict[tuple[str, int, str], Scores] = {}
        self.problems: dict[tuple[str, int, str], str] = {}  # "missing", or "stale": made with other settings
        for variant, names in outline.scores.items():
            for seed in outline.seeds:
                for name, lineage in names.items():
                    if not (path := layout.scores(variant, seed, name)).exists():
                        self.problems[variant, seed, name] = "missing"
                        continue
                    self.files[variant, seed, name] = read_scores(path)
                    if self.files[variant, seed, name].lineage != lineage:
                        self.problems[variant, seed, name] = "stale"
        self.outside = [
            row for path in outline.outside_files(layout) if path.exists() for row in read_scores(path).rows
        ]
        self._values: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
        for variant, seed, row in self.rows():
            key = variant, row.task, row.dataset, row.subject, row.metric, row.repeat, row.method, row.step
            self._values[key][seed] = row.value

    def rows(self) -> Iterator[tuple[str, int, Row]]:
        return ((variant, seed, row) for (variant, seed, _), scores in self.files.items() for row in scores.rows)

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
        return self._values.get((variant, task, dataset, subject, metric, repeat, method, step), {})

    def distinct(self, task: str, field: str, **equal: str) -> list[str]:
        """The values that a column takes in a task's rows, in their order."""
        rows = (row._asdict() | {"variant": variant} for variant, _, row in self.rows() if row.task == task)
        return list(dict.fromkeys(row[field] for row in rows if all(row[key] == value for key, value in equal.items())))

    def details(self, variant: str, name: str) -> list[dict[str, Any]]:
        """For each seed that has this score file, in order."""
        return [scores.details for (own, _, file), scores in self.files.items() if (own, file) == (variant, name)]


def metrics(layout: Layout, outline: Outline) -> None:
    write_metrics(Results(layout, outline))


def write_metrics(results: Results) -> None:
    records = [{"variant": variant, "seed": seed, **row._asdict()} for variant, seed, row in results.rows()]
    records += [{"variant": "", "seed": "", **row._asdict()} for row in results.outside]
    lines = ("\t".join(str(record[column]) for column in COLUMNS) for record in records)
    write_lines(results.layout.metrics, ["\t".join(COLUMNS), *lines])
