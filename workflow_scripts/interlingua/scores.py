"""Score files: one evaluation's rows of the metrics table, and the details behind them."""

from pathlib import Path
from typing import Any, NamedTuple

from interlingua.files import check_format, read_json, write_json

FORMAT = 1


class Score(NamedTuple):
    task: str
    dataset: str
    subject: str
    metric: str
    value: float
    method: str = ""
    step: str = ""
    repeat: str = ""


class Scores(NamedTuple):
    rows: list[Score]
    details: dict[str, Any]
    test_data: str = ""  # names the content that was scored; empty in the files of release 0.1


def write_scores(path: Path, scores: Scores) -> None:
    rows = [row._asdict() for row in scores.rows]
    write_json(path, {"format": FORMAT, **scores._asdict(), "rows": rows}, indent=None)


def read_scores(path: Path) -> Scores:
    content = read_json(path)
    check_format(path, content.get("format"), FORMAT)
    return Scores([Score(**row) for row in content["rows"]], content["details"], content.get("test_data", ""))
