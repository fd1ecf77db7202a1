"""report.html: one offline file with every table and figure."""

import base64
from collections import defaultdict
from pathlib import Path
from typing import Any

from interlingua.files import read_json, write_text
from interlingua.layout import Layout
from interlingua.report.results import Results
from interlingua.report.steps import Page
from interlingua.report.style import render
from interlingua.report.tables import build

TEMPLATE = Path(__file__).parent / "templates" / "page.html"


def write_page(page: Page, layout: Layout) -> None:
    sections: dict[str, dict[str, list[Any]]] = {name: defaultdict(list) for name in page.sections}
    for item in page.tables:
        table = build(Results(layout, item.selection(page.seeds)), item)
        first, *others = item.with_published(table, item, page.thesis_data) if item.with_published else [table]
        tables = sections[item.section]["tables"]
        tables.append({"name": item.name, "label": _label(item.name), "folded": item.folded, "table": first})
        tables += [{"name": f"published-{item.name}", "label": "", "table": other} for other in others]
    for figure in page.figures:
        png = base64.b64encode(layout.figure(figure.name, "png").read_bytes()).decode()
        sections[figure.section]["figures"].append(
            {"label": _label(figure.name), "caption": figure.caption, "png": png}
        )
    models = {
        f"{variant}, seed {seed}": read_json(layout.model(variant, seed) / "model.json")["training"]
        for variant in page.variants
        for seed in page.seeds
    }
    write_text(layout.report, render(TEMPLATE, page=page, sections=sections, models=models))


def _label(name: str) -> str:
    kind, number = name[:-2], name[-2:]
    return f"{kind.capitalize()} {int(number)}." if kind in ("table", "figure") else ""
