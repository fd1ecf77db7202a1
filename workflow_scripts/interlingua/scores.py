"""Score files: one evaluation's rows of the metrics table, and the details behind them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from interlingua.files import check_format, read_json, write_json

FORMAT = 1


class Row(NamedTuple):
    task: str
    dataset: str
    subject: str
    metric: str
    value: float
    method: str = ""
    step: str = ""
    repeat: str = ""


class Scores(NamedTuple):
    rows: list[Row]
    details: dict[str, Any]
    lineage: str  # names all the settings that led here, so that stale scores can be told


def write_scores(path: Path, rows: Sequence[Row], lineage: str = "", **details: object) -> None:
    content = {"format": FORMAT, "lineage": lineage, "rows": [row._asdict() for row in rows], "details": details}
    write_json(path, content, indent=None)


def read_scores(path: Path) -> Scores:
    content = read_json(path)
    check_format(path, content.get("format"), FORMAT)
    return Scores([Row(**row) for row in content["rows"]], content["details"], content["lineage"])
