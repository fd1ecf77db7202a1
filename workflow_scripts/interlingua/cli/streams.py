"""Arguments, input and output that the commands on a model folder share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from interlingua.files import chunks

T = TypeVar("T")

Folder = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.", show_default=False)]
Input = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="UTF-8, a sentence a line. Default: stdin.")]
Language = Annotated[str, typer.Option("--lang", help="The input's language.")]
Languages = Annotated[tuple[str, str], typer.Option("--langs", help="The two languages, in the input's order.")]
Device = Annotated[str, typer.Option(help="cpu, or cuda for a GPU.")]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads.")]

LINES_AT_A_TIME = 4000


def blocks(read: Callable[[Path | None], Iterable[T]], file: Path | None) -> Iterator[list[T]]:
    """Typed lines come one by one. An empty input is one empty block, so that a wrong option still shows."""
    file = None if file == Path("-") else file
    if file is None and sys.stdin.isatty():
        yield from chunks(read(None), 1)
        return
    from tqdm import tqdm

    with tqdm(unit=" lines", disable=None, delay=2) as progress:
        lines: list[T] = []
        for lines in chunks(read(file), LINES_AT_A_TIME):
            yield lines
            progress.update(len(lines))
        if not lines:
            yield lines


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()
