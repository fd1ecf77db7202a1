"""Setting published figures beside ours: those of Sánchez Martínez (2021) and España-Bonet (2018)."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from interlingua.config import Direction, primary
from interlingua.report.formats import MEAN, Cell, Number, Table, is_mean


def beside_thesis(table: Table, subjects: Sequence[str], values: Sequence[float], digits: int) -> bool:
    """Add a column, if any row is about a direction or language of the thesis's. `subjects` end with their mean."""

    def meant(subject: Cell) -> str:
        text = str(subject)
        with suppress(ValueError):
            return Direction.of(*map(primary, Direction(text).languages))
        return primary(text)

    ours = [meant(row[0]) for row in table.rows if not is_mean(row)]
    if set(ours).isdisjoint(subjects):
        return False
    published = dict(zip(subjects, values, strict=True))
    if sorted(ours) != sorted(subjects[:-1]):  # or it would be a mean of other things
        del published[MEAN]
    table.header.append("Thesis (published)")
    for row in table.rows:
        subject = str(row[0]) if is_mean(row) else meant(row[0])
        row.append(Number(published[subject], digits) if subject in published else None)
    return True


def note_other_data(table: Table, thesis_data: bool) -> None:
    if not thesis_data:
        table.notes.append("The published figures come from other data and larger models: they are not comparable.")


def slide(title: str, header: list[str], values: Mapping[str, Sequence[float | None]], digits: int) -> Table:
    rows: list[list[Cell]] = [
        [name, *(Number(value, digits) if value else None for value in row)] for name, row in values.items()
    ]
    note = "España-Bonet (2018). These come from other training data and larger models: they are not comparable."
    return Table(f"The slides (published): {title}", header, rows, [note])
