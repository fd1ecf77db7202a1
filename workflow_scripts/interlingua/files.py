"""Reading text line by line, and writing files that are either whole or absent."""

import gzip
import hashlib
import json
import os
import shutil
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from interlingua.errors import UserError

T = TypeVar("T")

MAX_LINE_CHARACTERS = 100_000


def read_lines(path: Path | None) -> Iterator[str]:
    """Lines of a UTF-8 file (gzipped if it ends in .gz) or of stdin. Only LF ends a line."""
    name = path or "standard input"
    opener: Any = gzip.open if path and path.suffix == ".gz" else open
    try:
        with opener(path or os.dup(sys.stdin.fileno()), "rt", encoding="utf-8-sig", newline="\n") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                text = line.rstrip("\r\n")
                if "\0" in text:
                    raise UserError(f"{name}, line {number}: not UTF-8 text; save the file as UTF-8")
                if number == 1 and "\r" in text and not line.endswith("\n"):
                    raise UserError(f"{name}: its lines end in CR alone; save it with LF or CRLF")
                if len(line) > MAX_LINE_CHARACTERS:
                    raise UserError(
                        f"{name}, line {number}: over {MAX_LINE_CHARACTERS:,} characters; put one sentence on each line"
                    )
                yield unicodedata.normalize("NFC", text)
    except UnicodeDecodeError as error:
        raise UserError(f"{name}: not UTF-8 text ({error.reason}); save the file as UTF-8") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{name}: damaged gzip file ({error})") from None


def squeeze(line: str) -> str:
    """Every run of whitespace, of any kind, as one space."""
    return " ".join(line.split())


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling to fill, file or folder; it becomes `path` only once it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its suffix, by which numpy and matplotlib choose a format.
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        for written in [*partial.rglob("*"), partial]:
            _flush(written)
        if partial.is_dir():
            remove(path)
        partial.replace(path)
        _flush(path.parent)
    finally:
        remove(partial)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: object, indent: int | None = 1) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path}: damaged JSON ({error})") from None


def check_format(path: Path, found: object, supported: int) -> None:
    if not isinstance(found, int):
        raise UserError(f"{path}: damaged (no format number)")
    if found > supported:
        raise UserError(f"{path}: format {found} is newer than this release reads; upgrade interlingua")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    """A short, stable name for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
