"""Reading text line by line, and writing files that are either whole or absent."""

import codecs
import hashlib
import json
import os
import shutil
import sys
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from interlingua.errors import UserError

T = TypeVar("T")

MAX_LINE_CHARACTERS = 100_000
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
BLOCK_BYTES = 2**16
# Text packs to about a third. A file that is all repeats could fill the memory or the disk.
MAX_PACKING_RATIO, FREELY_UNPACKED_BYTES = 200, 10_000_000


def read_lines(path: Path | None, most: int | None = None) -> Iterator[str]:
    """Lines of a UTF-8 file (compressed if its name says so) or of stdin. Only LF ends a line."""
    return chain.from_iterable(_blocks_of_lines(path, most))


def _blocks_of_lines(path: Path | None, most: int | None) -> Iterator[list[str]]:
    unfinished, count = "", 0
    for text in chain(_decoded(path), [None]):
        if text is None and not count and "\r" in unfinished.rstrip("\r"):
            raise UserError(f"{_shown(path)}: its lines end in CR alone; save it with LF or CRLF")
        text = unfinished + ("\n" * bool(unfinished) if text is None else text)
        *lines, unfinished = text.split("\n")
        if "\0" in text:
            number = count + 1 + text.count("\n", 0, text.index("\0"))
            raise UserError(f"{_shown(path)}, line {number}: not UTF-8 text; save the file as UTF-8")
        if max(len(unfinished), *map(len, lines), 0) > MAX_LINE_CHARACTERS:
            number, line = next(
                one for one in enumerate([*lines, unfinished], count + 1) if len(one[1]) > MAX_LINE_CHARACTERS
            )
            if number == 1 and "\r" in line.rstrip("\r"):
                raise UserError(f"{_shown(path)}: its lines end in CR alone; save it with LF or CRLF")
            raise UserError(
                f"{_shown(path)}, line {number}: over {MAX_LINE_CHARACTERS:,} characters; put one sentence on each line"
            )
        count += len(lines)
        if most is not None and count > most:
            raise UserError(f"{_shown(path)} has over {most:,} lines, which is the limit here; split it")
        if "\r" in text:
            lines = [line.rstrip("\r") for line in lines]
        yield lines if unicodedata.is_normalized("NFC", text) else [unicodedata.normalize("NFC", own) for own in lines]


def _decoded(path: Path | None) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(read_blocks(path), "utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{_shown(path)}: not UTF-8 text ({error.reason}); save the file as UTF-8") from None


def read_blocks(path: Path | None) -> Iterator[bytes]:
    """Unpacked, and as they arrive, so that a typed line is not held back."""
    with open(path or os.dup(sys.stdin.fileno()), "rb") as file:  # noqa: PTH123
        if not path or path.suffix not in COMPRESSED:
            yield from iter(lambda: file.read1(BLOCK_BYTES), b"")
            return
        from xopen import xopen

        unpacked = 0
        try:
            with xopen(file, "rb", threads=0, format=path.suffix[1:]) as stream:
                for block in iter(lambda: stream.read(BLOCK_BYTES), b""):
                    check_unpacked_size(str(path), unpacked := unpacked + len(block), file.tell())
                    yield block
        except UserError:
            raise
        except Exception as error:  # each format's library has errors of its own
            raise UserError(f"{path}: damaged {path.suffix} file ({error})") from None


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > FREELY_UNPACKED_BYTES + MAX_PACKING_RATIO * packed:
        raise UserError(
            f"{name} unpacks to over {MAX_PACKING_RATIO} times its size, which is the limit, and no real text does; "
            "if it is what you want, unpack it yourself"
        )


def _shown(path: Path | None) -> str:
    return str(path or "standard input")


def squeeze(line: str) -> str:
    """Every run of whitespace, of any kind, as one space."""
    return " ".join(line.split())


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling to fill, file or folder; it becomes `path` only once it is on disk.

    A folder never replaces one that holds anything.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its suffix, by which numpy and matplotlib choose a format.
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        for written in [*partial.rglob("*"), partial]:
            _flush(written)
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
