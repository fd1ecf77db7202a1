"""metrics.tsv, tables, figures and a page, from the score files in a folder."""

from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.assembly import Contents, comparison_items, with_seeds
from interlingua.report.steps import Figure, Metrics, Page, Table
from interlingua.workflow.runner import make


def claim(layout: Layout, command: str) -> None:
    """An experiment's folder, or the other command's, would lose its tables."""
    mark = layout.root / f".{command}"
    if layout.root.is_dir() and any(layout.root.iterdir()) and not mark.exists():
        raise UserError(f"{layout.root} holds other files; name a new folder, or one that `{command}` wrote")
    layout.root.mkdir(parents=True, exist_ok=True)
    mark.touch()


def show(layout: Layout, contents: Contents, description: str) -> None:
    """Every variant is in `seeds_of`. The first is the one that the others are compared with."""
    selection = contents.selection
    compared, plotted = comparison_items(list(selection.scores), contents)
    tables = [with_seeds(item, selection.seeds_of) for item in (*compared, *contents.tables)]
    figures = [with_seeds(item, selection.seeds_of) for item in (*plotted, *contents.figures)]
    page = Page(
        experiment=layout.root.resolve().name,
        description=description,
        thesis_data=False,
        variants=[],
        seeds=[],
        sections=list(dict.fromkeys(item.section for item in (*tables, *figures))),
        tables=tables,
        figures=figures,
        links={},
        not_run=contents.not_run,
    )
    shown = [*(Table(item=item, seeds=[]) for item in tables), *(Figure(item=item, seeds=[]) for item in figures), page]
    metrics = Metrics(selection=selection, current=[Metrics.rule(), *(step.job_name for step in shown)])
    for step in (metrics, *shown):
        make(step, layout, Job())
