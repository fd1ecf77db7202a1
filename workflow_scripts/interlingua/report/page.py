"""report.html: one offline file with every table and figure."""

import base64
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from interlingua.files import read_json, write_text
from interlingua.layout import Layout
from interlingua.report.formats import Table, is_mean
from interlingua.report.results import Results
from interlingua.report.steps import Page
from interlingua.report.style import render
from interlingua.report.tables import build

TEMPLATE = Path(__file__).parent / "templates" / "page.html"
MOST_ROWS = 1000  # of a longer table, the page shows only the means


def write_page(page: Page, layout: Layout) -> None:
    sections: dict[str, dict[str, list[Any]]] = {name: defaultdict(list) for name in page.sections}
    for item in page.tables:
        table = build(Results(layout, item.selection(page.seeds)), item)
        if table.is_void:
            continue
        first, *others = item.with_published(table, item, page.thesis_data) if item.with_published else [table]
        tables = sections[item.section]["tables"]
        tables.append(
            {"name": item.name, "label": _label(item.name), "folded": item.folded, "table": _abridged(first, item.name)}
        )
        tables += [{"name": f"published-{item.name}", "label": "", "table": other} for other in others]
    for figure in page.figures:
        png = base64.b64encode(layout.figure(figure.name, "png").read_bytes()).decode()
        sections[figure.section]["figures"].append(
            {"label": _label(figure.name), "caption": figure.caption, "png": png, "wide": figure.wide}
        )
    models = {
        f"{variant}, seed {seed}": read_json(layout.model(variant, seed) / "model.json")["training"]
        for variant in page.variants
        for seed in page.seeds
    }
    write_text(layout.report, render(TEMPLATE, page=page, sections=sections, models=models))


def _abridged(table: Table, name: str) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    means = [row for row in table.rows if is_mean(row)]
    note = (
        f"Only the {'means' if means else 'first rows'} are shown; tables/{name}.md has all {len(table.rows):,} rows."
    )
    return replace(table, rows=means or table.rows[:20], notes=[note, *table.notes])


def _label(name: str) -> str:
    kind, number = name[:-2], name[-2:]
    return f"{kind.capitalize()} {int(number)}." if kind in ("table", "figure") else ""
