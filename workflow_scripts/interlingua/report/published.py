"""Setting published figures beside ours: those of Sánchez Martínez (2021) and España-Bonet (2018)."""

from collections.abc import Mapping, Sequence

from interlingua.report.formats import Cell, Number, Table


def beside_thesis(table: Table, values: Mapping[str, float], digits: int) -> None:
    """Add a column. `values` go by each row's first cell."""
    table.header.append("Thesis (published)")
    for row in table.rows:
        row.append(Number(values[str(row[0])], digits) if row[0] in values else None)


def note_other_data(table: Table, thesis_data: bool) -> None:
    if not thesis_data:
        table.notes.append("The published figures come from other data and larger models: they are not comparable.")


def slide(title: str, header: list[str], values: Mapping[str, Sequence[float | None]], digits: int) -> Table:
    rows: list[list[Cell]] = [
        [name, *(Number(value, digits) if value else None for value in row)] for name, row in values.items()
    ]
    note = "España-Bonet (2018). These come from other training data and larger models: they are not comparable."
    return Table(f"The slides (published): {title}", header, rows, [note])
