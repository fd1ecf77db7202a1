"""What a result was made from: its step's settings and code, and the content of every file read and written."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from interlingua.errors import UserError
from interlingua.files import check_format, read_json, write_json
from interlingua.layout import Layout
from interlingua.shelf import withdraw
from interlingua.workflow.digests import digest

FORMAT = 1
OUTSIDE = "raw:"
NOT_WRITTEN = "none"  # in place of the digest of an optional output that was not called for


@dataclass(frozen=True)
class Lineage:
    settings: dict[str, Any]
    code: str
    inputs: dict[str, str]  # digests, by the names that `file_key` gives
    outputs: dict[str, str]
    is_shown: bool = False
    kept: bool = False  # made by other code or beside other test sets, and kept at the user's word
    written: float = field(default_factory=time.time, compare=False)


def file_key(path: Path, layout: Layout) -> str:
    """Results are named from the experiment's folder, so that it can move. Raw data is named as in the config."""
    name, start = str(path), f"{layout.root}/"
    if name.startswith(start):  # ten times as quick as pathlib, and a run may name 100,000 files
        return name.removeprefix(start)
    return layout.relative(path) if path.is_relative_to(layout.root) else f"{OUTSIDE}{path}"


def file_of(key: str, layout: Layout) -> Path:
    return Path(key.removeprefix(OUTSIDE)) if key.startswith(OUTSIDE) else layout.root / key


def digests(paths: Iterable[Path], layout: Layout) -> dict[str, str]:
    """Of those that are there."""
    return {file_key(path, layout): digest(path, layout) for path in paths if path.exists()}


def read_lineage(layout: Layout, job_name: str) -> Lineage | None:
    if not (path := layout.lineage(job_name)).exists():
        return None
    content = read_json(path)
    check_format(path, content.pop("format", None) if isinstance(content, dict) else None, FORMAT)
    try:
        return Lineage(**content)
    except TypeError as error:
        raise UserError(f"{path}: damaged ({error}); delete it, and its step runs again") from None


def write_lineage(layout: Layout, job_name: str, lineage: Lineage) -> None:
    write_json(layout.lineage(job_name), {"format": FORMAT, **asdict(lineage)})


def withdraw_outputs(lineage: Lineage, keys: Iterable[str], layout: Layout) -> None:
    for key in keys:
        if (path := file_of(key, layout)).exists():
            withdraw(path, digest(path, layout) == lineage.outputs[key], layout)


def agree(first: Any, second: Any) -> bool:
    """Equal, but for keys that only one side has: a later release may add a setting or drop one."""
    if isinstance(first, dict) and isinstance(second, dict):
        return all(agree(first[key], second[key]) for key in first.keys() & second.keys())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(agree, first, second))
    return bool(first == second)
