"""An experiment's report steps, from what its evaluations contribute."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from interlingua.layout import RELATIVE
from interlingua.model.folder import DESCRIPTION
from interlingua.report import learning, preparation, setup, summary
from interlingua.report.comparison import comparison
from interlingua.report.items import FigureItem, Item, Measure, Selection, TableItem, reference_first
from interlingua.report.steps import Figure, Metrics, Page, Table, Tables
from interlingua.subjects.outside import NO_SEED
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step

ItemT = TypeVar("ItemT", bound=Item)


@dataclass
class Contents:
    selection: Selection
    tables: list[TableItem] = field(default_factory=list)
    figures: list[FigureItem] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    links: dict[str, Path] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)  # why, of evaluations that were asked for
    facts: dict[str, str] = field(default_factory=dict)  # for the page's account of the experiment
    other_jobs: list[str] = field(default_factory=list)  # of evaluations' own pages


def report_steps(plan: Plan, contents: Contents, tagger_scores: list[Path]) -> list[Step]:
    config, seeds = plan.config, plan.config.seeds
    seeds_of = {name: [NO_SEED] for name in plan.references}
    compared, plotted = comparison_items(reference_first(config.variants) + list(plan.references), contents)
    tables = [with_seeds(item, seeds_of) for item in (*compared, *contents.tables)]
    tables.append(TableItem(name="cleaning", make=preparation.cleaning, section="Data", files=[RELATIVE.cleaning]))
    if tagger_scores:
        tables.append(TableItem(name="taggers", make=preparation.taggers, section="Data", shared=tagger_scores))
    curves = FigureItem(
        name="learning_curves",
        make=learning.overall,
        section="Translation",
        caption="Translation loss on the validation set",
        notes=["Lower is better. A ring marks the update whose weights became the model."],
        explain=learning.outcomes,
        variants=config.variants,
        files=[RELATIVE.model(*model) / DESCRIPTION for model in plan.models],
    )
    by_pair = curves.model_copy(
        update=dict(
            name="learning_curves_by_pair",
            make=learning.by_pair,
            caption=f"{curves.caption}, by pair",
            notes=["A solid line is the direction in the panel's title, and a dashed one is its reverse."],
            explain=None,
            wide=len(plan.pairs) > 6,
        )
    )
    figures = [curves, by_pair, *(with_seeds(item, seeds_of) for item in (*plotted, *contents.figures))]
    sections = [item.section for item in (*tables, *figures)]
    page = Page(
        experiment=config.experiment,
        description=config.description,
        thesis_data=plan.on_thesis_data,
        variants=config.variants,
        seeds=seeds,
        sections=sorted(dict.fromkeys(sections), key=lambda section: section == "Data"),
        tables=tables,
        figures=_numbered_first(figures),
        links=contents.links,
        not_run=contents.not_run,
        definitions=setup.definitions(plan),
        facts=setup.facts(plan) | contents.facts,
        test_sets={name: own for name in plan.tests if (own := list(_file_of_each_part(plan, name)))},
    )
    shown = [*(Table(item=item, seeds=seeds) for item in tables), *(Figure(item=item, seeds=seeds) for item in figures)]
    selection = contents.selection.model_copy(
        update={"shared": [*tagger_scores, *contents.selection.shared], "seeds_of": seeds_of}
    )
    current = [Metrics.rule(), *(step.job_name for step in (*shown, page)), *contents.other_jobs]
    return [Metrics(selection=selection, current=current), *shown, page, Tables(config=config.model_dump(mode="json"))]


def _file_of_each_part(plan: Plan, dataset: str) -> Iterator[Path]:
    for part in plan.parts[dataset]:
        if known := [lang for lang in part.languages if lang in plan.config.languages]:
            yield RELATIVE.references(part.name, known[0])


def with_seeds(item: ItemT, seeds_of: Mapping[str, list[int]]) -> ItemT:
    return item.model_copy(update={"seeds_of": {own: seeds_of[own] for own in item.variants if own in seeds_of}})


def comparison_items(variants: list[str], contents: Contents) -> tuple[list[TableItem], list[FigureItem]]:
    measures, scores = contents.measures, sorted({measure.score for measure in contents.measures})
    shared: dict[str, Any] = dict(
        section="Summary",
        variants=variants,
        scores=scores,
        lacking=[
            (variant, name) for variant, own in contents.selection.scores.items() for name in scores if name not in own
        ],
        measures=measures,
        mixes_test_data=contents.selection.mixes_test_data,
    )
    tables = [
        TableItem(name="summary", make=summary.summary, **shared),
        TableItem(name="comparison", make=comparison, folded=True, **shared),
    ]
    note = (
        "Thick bars are 95% intervals over test sentences. Thin ones, with two seeds or more, are over training again."
    )
    caption, notes = f"Differences from {variants[0]}", [note, "A bar that crosses zero may be noise."]
    figure = FigureItem(name="differences", make=summary.differences, caption=caption, notes=notes, **shared)
    return (tables, [figure] * (len(variants) > 1)) if measures else ([], [])


def _numbered_first(items: list[FigureItem]) -> list[FigureItem]:
    return sorted(items, key=lambda item: (0, item.name) if item.name.startswith("figure") else (1, ""))
