"""The last lines of a run: variants by measures, and where the pages are."""

from collections.abc import Iterator

from tabulate import tabulate

from interlingua.layout import Layout
from interlingua.report.formats import DAGGER
from interlingua.report.steps import Table
from interlingua.workflow.step import Step


def headline(steps: list[Step], layout: Layout) -> Iterator[str]:
    """`steps` are all that the command asked for, whether or not they had to run."""
    for step in steps:
        if isinstance(step, Table) and step.name == "summary":
            from interlingua.report.results import Results

            table = step.item.make(Results(layout, step.item.selection(step.seeds)), step.item)
            if not table.is_void:
                rows = [
                    [text + " *"[getattr(cell, "is_best", False)] for cell, text in zip(*own, strict=True)]
                    for own in zip(table.rows, table.texts, strict=True)
                ]
                aligned = ["right" if own else "left" for own in table.numeric]
                yield "\n" + tabulate(
                    rows, table.header, disable_numparse=True, preserve_whitespace=True, colalign=aligned
                )
                marks = {
                    "*": "the best value; the report says whether its lead is more than noise",
                    DAGGER: "zero-shot",
                }
                yield from (
                    f"{mark} {what}" for mark, what in marks.items() if any(mark in "".join(own) for own in rows)
                )
    pages = [path for step in steps if step.is_shown for path in step.outputs(layout) if path.suffix == ".html"]
    yield (
        f"Open {' and '.join(map(str, sorted(pages, reverse=True)))}" if pages else f"The results are in {layout.root}"
    )
