"""Score files: one evaluation's rows of the metrics table, and the details behind them."""

import base64
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from interlingua.files import check_format, read_json, write_json

FORMAT = 2  # 1 has no `supervision`, and no packed resamples
SUPERVISED, ZERO_SHOT = "supervised", "zero-shot"
# Rows that count the lines left out of a score, and the reason for each.
WHY = {"blank_lines": "a side is blank", "seen_lines": "the model or its base model trained on a side"}
_STEPS = 10**5  # to a unit: resamples are rounded to five decimals or fewer


class Score(NamedTuple):
    task: str
    dataset: str
    subject: str
    metric: str
    value: float
    method: str = ""
    step: str = ""
    repeat: str = ""
    supervision: str = ""  # of a direction: whether the model was trained on it


class Scores(NamedTuple):
    rows: list[Score]
    details: dict[str, Any]
    test_data: str = ""  # names the content that was scored; empty in the files of release 0.1

    def marked(self, supervised: Collection[str], unknown: Collection[str] = ()) -> "Scores":
        """With each row's `supervision`. All its subjects must be directions."""
        marks = dict.fromkeys(unknown, "") | dict.fromkeys(supervised, SUPERVISED)
        return self._replace(rows=[row._replace(supervision=marks.get(row.subject, ZERO_SHOT)) for row in self.rows])

    def resamples(self, metric: str, subject: str) -> np.ndarray:
        """Not a number, for a score that has no value for each line."""
        stored = self.details["resamples"].get(metric, {}).get(subject, [np.nan])
        if isinstance(stored, str):
            return np.frombuffer(zlib.decompress(base64.b64decode(stored)), "<i4") / _STEPS
        return np.array(stored)


def _packed(resamples: list[float] | str) -> list[float] | str:
    """As text that stays small in memory, since a table may read millions of them. Never at the cost of a digit."""
    if isinstance(resamples, str):
        return resamples
    with np.errstate(invalid="ignore"):
        whole = np.rint(np.array(resamples) * _STEPS).astype("<i4")
    exact = np.array_equal(whole / _STEPS, resamples)
    return base64.b64encode(zlib.compress(whole.tobytes())).decode() if exact else resamples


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
    details = dict(scores.details)
    if resamples := details.get("resamples"):
        details["resamples"] = {
            metric: {subject: _packed(values) for subject, values in own.items()} for metric, own in resamples.items()
        }
    write_json(path, {"format": FORMAT, **scores._asdict(), "rows": rows, "details": details}, indent=None)


def read_scores(path: Path) -> Scores:
    content = read_json(path)
    check_format(path, content.get("format"), FORMAT)
    return Scores([Score(**row) for row in content["rows"]], content["details"], content.get("test_data", ""))
