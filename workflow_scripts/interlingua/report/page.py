"""report.html: one offline file with every table and figure."""

import base64
from typing import Any

from interlingua.files import read_json, write_text
from interlingua.layout import Layout
from interlingua.report.contents import PROBED, build
from interlingua.report.figures import caption
from interlingua.report.formats import Cell, Number, Table
from interlingua.report.outline import Item, Outline
from interlingua.report.published import PUBLISHED, SLIDES
from interlingua.report.results import Results
from interlingua.report.style import TEMPLATES

SECTIONS = {
    "Comparison": ("comparison",),
    "Translation": ("bleu", "translation", "examples", "significance", "curves"),
    "Inference": ("xnli",),
    "Gender": ("gender", "determiner", "profession"),
    "The shared space": ("retrieval", "words", "sentences"),
    "Parts of speech": ("pos", "pos_probe", "taggers", "confusion"),
    "Similarity": ("sts", "sts_snapshots", "sts_curve", "sts_maps"),
    "Parallel sentences": ("mining", "extraction"),
    "On-line training": ("online_selection", "online_bleu"),
    "Query expansion": ("expansion", "neighbours"),
    "Data": ("cleaning",),
}


def page(layout: Layout, outline: Outline) -> None:
    results = Results(layout, outline)
    sections = {}
    for heading, kinds in SECTIONS.items():
        tables: list[dict[str, Any]] = [
            {
                "name": name,
                "label": _label(name),
                "kind": kind,
                "table": _with_published(build(results, name), item, outline),
            }
            for kind in kinds
            for name, item in outline.tables.items()
            if item.kind == kind
        ]
        slides = [SLIDES[entry["kind"]] for entry in tables if entry["kind"] in SLIDES]
        tables += [{"name": f"published-{kinds[0]}", "label": "", "kind": "", "table": slide} for slide in slides]
        figures = [
            {
                "label": _label(name),
                "caption": caption(item),
                "png": base64.b64encode(layout.figure(name, "png").read_bytes()).decode(),
            }
            for name, item in outline.figures.items()
            if item.kind in kinds
        ]
        if tables or figures:
            sections[heading] = {"tables": tables, "figures": figures}
    models = {
        f"{variant}, seed {seed}": read_json(layout.model(variant, seed) / "model.json")["training"]
        for variant in outline.scores
        for seed in outline.seeds
    }
    write_text(
        layout.report, TEMPLATES.get_template("page.html").render(outline=outline, sections=sections, models=models)
    )


def _label(name: str) -> str:
    kind, number = name[:-2], name[-2:]
    return f"{kind.capitalize()} {int(number)}." if kind in ("table", "figure") else ""


def _with_published(table: Table, item: Item, outline: Outline) -> Table:
    values = PUBLISHED.get(item.kind, {})
    if not any(variant in item.variants for variant, _ in values):
        return table

    def cell(variant: str, subject: Cell) -> Cell:
        value = values.get((variant, str(subject)))
        return None if value is None else Number(value, 2 if item.kind == "bleu" else 3)

    if item.kind == "gender":
        table.rows += [[word, "Thesis (published)", *(cell(v, word) for v in item.variants)] for word in PROBED]
        table.rows.sort(key=lambda row: str(row[0]))
    else:
        table.header.append("Thesis (published)")
        for row in table.rows:
            row.append(cell(item.variants[0], row[0]))
    if not outline.thesis_data:
        table.notes.append("The published figures come from other data and larger models: they are not comparable.")
    elif item.kind == "bleu":
        table.notes.append("Set the published figures beside the tokenised BLEU, which they very probably are.")
    return table
