"""The steps that make the metrics table, and all that is drawn from result files."""

from pathlib import Path
from typing import Any

from pydantic import Field

from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.model.folder import DESCRIPTION
from interlingua.report.items import FigureItem, Item, Marks, Selection, TableItem
from interlingua.workflow.step import Step, import_path

TABLE_FORMATS, FIGURE_FORMATS = ("md", "tex", "csv"), ("png", "pdf")


class FromScores(Step):
    """What `snakemake tables` can make from the score files alone, leaving out those that are not current."""

    left_out: dict[Path, str] = Field(default_factory=dict)  # and why
    marks: dict[Path, Marks] = Field(default_factory=dict)

    def reads(self) -> list[Path]:
        raise NotImplementedError

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.root / path for path in self.reads() if path not in self.left_out]


class Metrics(FromScores):
    is_shown = True

    selection: Selection
    current: list[str]  # the jobs of all tables, figures and pages; any other one is obsolete

    def reads(self) -> list[Path]:
        return [*self.selection.files.values(), *self.selection.shared]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.metrics]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.report.obsolete import withdraw_shown
        from interlingua.report.results import Results

        withdraw_shown(lambda name: name not in self.current, layout)
        Results(layout, self.selection, self.left_out, self.marks).write_metrics()


class Table(FromScores):
    wildcards = "{name}"
    is_shown = True

    item: TableItem
    seeds: list[int]

    @property
    def name(self) -> str:
        return self.item.name

    def reads(self) -> list[Path]:
        return self.item.inputs(self.seeds)

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.table(self.name, suffix) for suffix in TABLE_FORMATS]

    def code(self) -> list[str]:
        return [*super().code(), *_functions(self.item)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.report.results import Results
        from interlingua.report.tables import write_table

        write_table(Results(layout, self.item.selection(self.seeds), self.left_out, self.marks), self.item)


class Figure(Step):
    wildcards = "{name}"
    is_shown = True

    item: FigureItem
    seeds: list[int]

    @property
    def name(self) -> str:
        return self.item.name

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.root / path for path in self.item.inputs(self.seeds)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.figure(self.name, suffix) for suffix in FIGURE_FORMATS]

    def code(self) -> list[str]:
        return [*super().code(), *_functions(self.item)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.report.drawing import saved_axes
        from interlingua.report.results import Results

        with saved_axes(self.item.caption, self.outputs(layout), self.item.marker_scale) as axes:
            self.item.make(axes, Results(layout, self.item.selection(self.seeds)), self.item)


class Page(Step):
    is_shown = True

    experiment: str
    description: str
    thesis_data: bool
    variants: list[str]
    seeds: list[int]
    sections: list[str]
    tables: list[TableItem]
    figures: list[FigureItem]
    links: dict[str, Path]  # to other pages, by title
    not_run: list[str]
    definitions: dict[str, str] = Field(default_factory=dict)  # of the variants
    facts: dict[str, str] = Field(default_factory=dict)
    test_sets: dict[str, list[Path]] = Field(default_factory=dict)  # a file of each part

    def inputs(self, layout: Layout) -> list[Path]:
        results = (layout.root / path for item in self.tables for path in item.inputs(self.seeds))
        models = (layout.model(variant, seed) / DESCRIPTION for variant in self.variants for seed in self.seeds)
        tests = (layout.root / path for own in self.test_sets.values() for path in own)
        figures = (layout.figure(item.name, "png") for item in self.figures)
        return list(dict.fromkeys([*results, *figures, *models, *tests]))

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.report]

    def code(self) -> list[str]:
        published = [import_path(item.with_published) for item in self.tables if item.with_published]
        published += [import_path(item.explain) for item in self.figures if item.explain]
        return sorted({*super().code(), *published, *(name for item in self.tables for name in _functions(item))})

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.report.page import write_page

        write_page(self, layout)


class Tables(Step):
    """It has no inputs, so it can start no training; and no outputs of its own, so it always runs."""

    config: dict[str, Any]

    def outputs(self, layout: Layout) -> list[Path]:
        return []

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.experiment import Experiment, parse_config
        from interlingua.report.rebuild import rebuild_tables

        rebuild_tables(Experiment(parse_config(self.config), layout.root), job)


def _functions(item: Item) -> list[str]:
    return [import_path(function) for function in (item.make, *(own.weigh for own in item.measures)) if function]
