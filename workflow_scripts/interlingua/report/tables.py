"""Building a table, with the notes that its results call for, and writing it in each format."""

from collections.abc import Iterator

from interlingua.files import write_text
from interlingua.report.formats import ZERO_SHOT_NOTE, Number, Table, to_csv, to_markdown
from interlingua.report.items import TableItem
from interlingua.report.latex import to_latex
from interlingua.report.results import Results


def build(results: Results, item: TableItem) -> Table:
    table: Table = item.make(results, item)
    table.notes += item.notes
    numbers = [cell for row in table.rows for cell in row if isinstance(cell, Number)]
    if any(number.is_zero_shot for number in numbers):
        table.notes.append(ZERO_SHOT_NOTE)
    if any(number.deviation is not None for number in numbers):
        counts = sorted({len(results.seeds_of(own)) for own in item.variants} - {1})
        table.notes.append(f"Mean ± standard deviation over {' or '.join(map(str, counts))} training seeds.")
    table.notes += dict.fromkeys(_caveats(results))
    return table


def _caveats(results: Results) -> Iterator[str]:
    for scores in results.files.values():
        yield from scores.details.get("caveats", [])
        if not scores.test_data:
            yield "Scored by release 0.1, which counted blank lines and lines that a base model had trained on."
    for (variant, seed, _), problem in results.problems.items():
        yield f"{problem.capitalize()}, and left out: {variant}, seed {seed}."


def write_table(results: Results, item: TableItem) -> None:
    table = build(results, item)
    for suffix, text in (("md", to_markdown(table)), ("tex", to_latex(table, item.name)), ("csv", to_csv(table))):
        write_text(results.layout.table(item.name, suffix), text)
