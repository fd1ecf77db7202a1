"""Readers of inference pairs: MultiNLI's JSON lines and XNLI's tab-separated files."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from interlingua.errors import UserError
from interlingua.files import read_lines

log = logging.getLogger(__name__)

LABELS = {"entailment": 0, "neutral": 1, "contradiction": 2, "contradictory": 2}
NO_CONSENSUS = "-"
FIELDS = ("gold_label", "sentence1", "sentence2")


class Inference(NamedTuple):
    language: str
    premise: str
    hypothesis: str
    label: int


def read_nli(path: Path) -> list[Inference]:
    """Rows without a `language` are English. Those on which annotators disagreed are dropped."""
    pairs, dropped = [], 0
    for number, record in _records(path):
        label, premise, hypothesis = (record.get(field) for field in FIELDS)
        if not (isinstance(label, str) and isinstance(premise, str) and isinstance(hypothesis, str)):
            raise UserError(f"{path}, line {number}: needs the fields {', '.join(FIELDS)}")
        label = label.strip().lower()
        if label == NO_CONSENSUS:
            dropped += 1
        elif label in LABELS:
            pairs.append(
                Inference(str(record.get("language", "en")).strip().lower(), premise, hypothesis, LABELS[label])
            )
        else:
            raise UserError(f"{path}, line {number}: the label '{label}' is none of {', '.join(LABELS)}")
    log.info("%s: %s pairs, and %s dropped for the label '-'", path, len(pairs), dropped)
    return pairs


def _records(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    header = None
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        if header is None and line.lstrip().startswith("{"):
            try:
                yield number, json.loads(line)
            except ValueError as error:
                raise UserError(f"{path}, line {number}: not JSON ({error})") from None
        elif header is None:
            header = [title.strip().lower() for title in line.split("\t")]
            if not set(FIELDS) <= set(header):
                raise UserError(
                    f"{path}, line {number}: expected JSON, or a tab-separated header with {', '.join(FIELDS)}"
                )
        else:
            yield number, dict(zip(header, line.split("\t"), strict=False))
