"""Commands that use a model folder. Each streams its input."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from interlingua import load
from interlingua.files import atomic, chunks, read_lines

app = typer.Typer()

Folder = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.", show_default=False)]
Input = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="UTF-8, a sentence a line. Default: stdin.")]
Language = Annotated[str, typer.Option("--lang", help="The input's language.")]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads.")]

LINES_AT_A_TIME = 4000


@app.command()
def translate(
    model: Folder,
    source: Annotated[str, typer.Option("--from", help="The input's language.")],
    target: Annotated[str, typer.Option("--to", help="The output's language.")],
    file: Input = None,
    beam: Annotated[int, typer.Option(min=1)] = 5,
    threads: Threads = None,
) -> None:
    """Translate: one line out for each line in."""
    loaded = load(model, threads=threads)
    for lines in _blocks(file):
        _print(loaded.translate(lines, source, target, beam=beam))


@app.command()
def tag(model: Folder, lang: Language, file: Input = None, threads: Threads = None) -> None:
    """Print word/UPOS pairs from the model's own POS head."""
    loaded = load(model, threads=threads)
    for lines in _blocks(file):
        _print(" ".join(f"{word}/{upos}" for word, upos in words) for words in loaded.tag(lines, lang))


@app.command()
def embed(
    model: Folder,
    lang: Language,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .npy file to write.")],
    file: Input = None,
    threads: Threads = None,
) -> None:
    """Write one sentence vector for each line."""
    from interlingua.inference.npy import write_rows

    loaded = load(model, threads=threads)
    with atomic(output) as partial:
        write_rows(partial, (loaded.embed(lines, lang) for lines in _blocks(file)), loaded.folder.shape.width)


def _blocks(file: Path | None) -> Iterator[list[str]]:
    file = None if file == Path("-") else file
    if file is None and sys.stdin.isatty():
        yield from chunks(read_lines(None), 1)
        return
    from tqdm import tqdm

    with tqdm(unit=" lines", disable=None, delay=2) as progress:
        for lines in chunks(read_lines(file), LINES_AT_A_TIME):
            yield lines
            progress.update(len(lines))


def _print(lines: Iterable[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()
