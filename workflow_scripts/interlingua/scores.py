"""Score files: one evaluation's rows of the metrics table, and the details behind them."""

from collections.abc import Iterable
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


def joined(parts: Iterable[Scores]) -> Scores:
    """The scores of a test set's parts as one. Of details that are no mapping or list, the first stands."""

    def join(first: Any, second: Any) -> Any:
        if isinstance(first, dict):
            return first | {key: join(first[key], own) if key in first else own for key, own in second.items()}
        return first + second if isinstance(first, list) else first

    rows, details = list[Score](), dict[str, Any]()
    for part in parts:
        rows, details = rows + part.rows, join(details, part.details)
    return Scores(rows, details)


def write_scores(path: Path, scores: Scores) -> None:
    rows = [row._asdict() for row in scores.rows]
    write_json(path, {"format": FORMAT, **scores._asdict(), "rows": rows}, indent=None)


def read_scores(path: Path) -> Scores:
    content = read_json(path)
    check_format(path, content.get("format"), FORMAT)
    return Scores([Score(**row) for row in content["rows"]], content["details"], content.get("test_data", ""))
