"""The last lines of a run: variants by measures, and where the pages are."""

from collections.abc import Iterator

from tabulate import tabulate

from interlingua.layout import Layout
from interlingua.report.formats import DAGGER, DASH
from interlingua.report.steps import Table
from interlingua.workflow.step import Step


def headline(steps: list[Step], layout: Layout) -> Iterator[str]:
    """`steps` are all that the command asked for, whether or not they had to run."""
    for step in steps:
        if isinstance(step, Table) and step.name == "summary":
            yield from _summary(step, layout)
    pages = [path for step in steps if step.is_shown for path in step.outputs(layout) if path.suffix == ".html"]
    yield (
        f"Open {' and '.join(map(str, sorted(pages, reverse=True)))}" if pages else f"The results are in {layout.root}"
    )


def _summary(step: Table, layout: Layout) -> Iterator[str]:
    from interlingua.report.results import Results

    if (table := step.item.make(Results(layout, step.item.selection(step.seeds)), step.item)).is_void:
        return
    rows = [["*" * getattr(cell, "is_best", False) + str(cell or DASH) for cell in row] for row in table.rows]
    aligned = ["right" if own else "left" for own in table.numeric]
    yield "\n" + (text := tabulate(rows, table.header, disable_numparse=True, colalign=aligned))
    marks = {"*": "the best value; the report says whether its lead is more than noise", DAGGER: "zero-shot"}
    yield from (f"{mark} {meaning}" for mark, meaning in marks.items() if mark in text)
