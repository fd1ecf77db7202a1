"""Writing tables: one as a step of the workflow, or all from whatever results are on disk."""

import logging
from itertools import product

from interlingua.errors import UserError
from interlingua.files import write_text
from interlingua.layout import Layout
from interlingua.report.contents import build, problems
from interlingua.report.formats import to_csv, to_latex, to_markdown
from interlingua.report.outline import Outline
from interlingua.report.results import Results, write_metrics

log = logging.getLogger(__name__)


def table(layout: Layout, name: str, outline: Outline) -> None:
    _write(Results(layout, outline), name)


def tables(layout: Layout, outline: Outline) -> None:
    results = Results(layout, outline)
    if not results.files:
        raise UserError(
            f"there are no results in {layout.cleaning.parent} yet; run the workflow, or copy that folder here"
        )
    for key, problem in results.problems.items():
        log.warning("%s: %s", "stale, made with other settings" if problem == "stale" else problem, layout.scores(*key))
    for name, item in outline.tables.items():
        own = {(variant, score) for variant, _, score in results.files} & set(product(item.variants, item.scores))
        if not (own if item.scores else any(path.exists() for path in outline.inputs(layout, "table", name))):
            log.warning("%s: not written, as none of its results are here", name)
            continue
        _write(results, name)
        if problems(results, item):
            _mark_provisional(layout, f"table.{name}")
    write_metrics(results)
    if results.problems:
        _mark_provisional(layout, "metrics")
    log.info("wrote %s and %s", layout.table("*", "*"), layout.metrics)


def _write(results: Results, name: str) -> None:
    content = build(results, name)
    for suffix, text in (("md", to_markdown(content)), ("tex", to_latex(content, name)), ("csv", to_csv(content))):
        write_text(results.layout.table(name, suffix), text)


def _mark_provisional(layout: Layout, name: str) -> None:
    """A blank line in its settings file makes the next full run redo the step, whatever else has changed."""
    if layout.settings(name).exists():
        with layout.settings(name).open("a") as file:
            file.write("\n")
