"""report.html: one offline file with every table and figure."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from interlingua.files import read_json, read_lines, write_text
from interlingua.layout import Layout
from interlingua.model.folder import DESCRIPTION
from interlingua.report import summary
from interlingua.report.comparison import findings
from interlingua.report.formats import Cell, Number, Table, is_mean, size_in_lines
from interlingua.report.items import FigureItem, TableItem
from interlingua.report.learning import why_it_stopped
from interlingua.report.results import Results
from interlingua.report.steps import Page
from interlingua.report.style import render
from interlingua.report.tables import build

TEMPLATE = Path(__file__).parent / "templates" / "page.html"
MOST_ROWS = 1000  # of a longer table, the page shows only the means
PRINTED_CHARACTERS = 105  # a wider table is printed smaller


@dataclass
class Entry:
    name: str
    title: str
    links: dict[str, str] = field(default_factory=dict)
    table: Table | None = None
    png: str = ""
    note: str = ""
    folded: bool = False
    wide: bool = False

    @property
    def label(self) -> str:
        kind, number = self.name[:-2], self.name[-2:]
        return f"{kind.capitalize()} {int(number)}." if kind in ("table", "figure") else ""

    @property
    def characters(self) -> int:
        """Its table's width, with long text and headings wrapped."""
        columns = zip(self.table.header, *self.table.texts, strict=True) if self.table else ()
        return sum(2 + min(24, max(map(len, (*heading.split(), *cells)))) for heading, *cells in columns)

    @property
    def print_scale(self) -> float:
        return round(min(1, PRINTED_CHARACTERS / max(1, self.characters)), 2)


def write_page(page: Page, layout: Layout) -> None:
    sections: dict[str, list[Entry]] = {name: [] for name in page.sections}
    for table in page.tables:
        sections[table.section] += _tables(table, page, layout)
    for figure in page.figures:
        sections[figure.section].append(_figure(figure, page, layout))
    said, measures = list[str](), dict[str, str]()
    for item in (own for own in page.tables if own.name == "summary"):
        results = Results(layout, item.selection(page.seeds))
        found = findings(results, item)
        said += summary.sentences(results, item, found)
        measures = {own.measure.term: own.measure.meaning for own in found if own.measure.meaning}
    if page.variants:
        sections["Setup"] = [Entry("trainings", "Trainings", table=_trainings(page, layout))]
    links = {title: path.as_posix() for title, path in page.links.items()} | {"metrics.tsv": layout.metrics.name}
    if latest := max(layout.runs.glob("*.json"), default=None):
        links["Run record"] = layout.relative(latest)
    shown = {
        name: sorted(own, key=lambda entry: (entry.folded, bool(entry.png))) for name, own in sections.items() if own
    }
    facts = page.facts | dict(_test_sets(page, layout))
    html = render(TEMPLATE, page=page, sections=shown, sentences=said, measures=measures, links=links, facts=facts)
    write_text(layout.report, html)


def _tables(item: TableItem, page: Page, layout: Layout) -> Iterator[Entry]:
    if (table := build(Results(layout, item.selection(page.seeds)), item)).is_void:
        return
    first, *others = item.with_published(table, item, page.thesis_data) if item.with_published else [table]
    formats = {"LaTeX": "tex", "CSV": "csv", "Markdown": "md"}
    links = {name: layout.relative(layout.table(item.name, suffix)) for name, suffix in formats.items()}
    yield Entry(item.name, first.title, links, _abridged(_filled(first), item.name), folded=item.folded)
    yield from (Entry(f"published-{item.name}", other.title, table=other) for other in others)


def _figure(item: FigureItem, page: Page, layout: Layout) -> Entry:
    png = base64.b64encode(layout.figure(item.name, "png").read_bytes()).decode()
    links = {suffix.upper(): layout.relative(layout.figure(item.name, suffix)) for suffix in ("pdf", "png")}
    told = [item.explain(Results(layout, item.selection(page.seeds)), item)] if item.explain else []
    return Entry(item.name, item.caption, links, png=png, note=" ".join([*item.notes, *told]), wide=item.wide)


def _filled(table: Table) -> Table:
    """Without the columns that hold only dashes."""
    kept = [place for place in range(len(table.header)) if any(row[place] is not None for row in table.rows)] or [0]
    return replace(table, header=[table.header[n] for n in kept], rows=[[row[n] for n in kept] for row in table.rows])


def _abridged(table: Table, name: str) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    means = [row for row in table.rows if is_mean(row)]
    note = (
        f"Only the {'means' if means else 'first rows'} are shown; tables/{name}.md has all {len(table.rows):,} rows."
    )
    return replace(table, rows=means or table.rows[:20], notes=[note, *table.notes])


def _test_sets(page: Page, layout: Layout) -> Iterator[tuple[str, str]]:
    for name, parts in page.test_sets.items():
        sizes = [sum(1 for _ in read_lines(layout.root / path)) for path in parts]
        yield f"Test set {name}", size_in_lines(sizes, len(parts) > 1)


def _trainings(page: Page, layout: Layout) -> Table:
    rows: list[list[Cell]] = []
    for variant in page.variants:
        for seed in page.seeds:
            training = read_json(layout.model(variant, seed) / DESCRIPTION)["training"]
            last, software = training["sittings"][-1], training["software"]
            device = last["cpu"] if last["device"] == "cpu" else last["device"]
            rows.append([f"{variant}, seed {seed}", Number(training["history"][-1]["update"], 0)])
            rows[-1] += [
                why_it_stopped(training),
                ", ".join(map(str, training["chosen_updates"])),
                Number(sum(own["seconds"] for own in training["sittings"]) / 60, 1),
                f"{device}, {last['processes']} × {last['threads']} threads, {last['precision']}",
                f"interlingua {software['interlingua']} {software['commit'] or ''}, torch {last['torch']}",
                training["engine"],
            ]
    header = ["Model", "Updates", "Stopped", "Chosen update", "Minutes", "Hardware", "Code", "Engine"]
    return Table("Trainings", header, rows)
