"""Translating, tagging and embedding with a model folder. Each command streams its input."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from interlingua import load
from interlingua.cli.streams import Device, Folder, Input, Language, Threads, blocks, print_lines
from interlingua.files import atomic, read_lines
from interlingua.inference import Precision

app = typer.Typer()

Source = Annotated[str, typer.Option("--from", help="The input's language.")]
Target = Annotated[str, typer.Option("--to", help="The output's language.")]


@app.command()
def translate(
    model: Folder,
    source: Source,
    target: Target,
    file: Input = None,
    beam: Annotated[int, typer.Option(min=1)] = 5,
    nbest: Annotated[int | None, typer.Option(min=1, help="Print so many rows a line: number, score, text.")] = None,
    via: Annotated[str | None, typer.Option(help="A pivot language to translate through.")] = None,
    threads: Threads = None,
    device: Device = "cpu",
    precision: Annotated[Precision, typer.Option(help="int8 is for the CPU; 16 bits are for a GPU.")] = "float32",
) -> None:
    """Translate: one line out for each line in."""
    loaded = load(model, device=device, threads=threads, precision=precision)
    numbers = count(1)
    for lines in blocks(read_lines, file):
        if nbest:
            found = zip(loaded.translate_nbest(lines, source, target, nbest, beam=beam, via=via), numbers, strict=False)
            print_lines(f"{number}\t{own.score:.4f}\t{own.text}" for best, number in found for own in best)
        else:
            print_lines(loaded.translate(lines, source, target, beam=beam, via=via))


@app.command()
def export(
    model: Folder,
    source: Source,
    target: Target,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
) -> None:
    """Write one direction as a CTranslate2 model, with its subword files."""
    load(model).export(source, target, output)


@app.command()
def tag(model: Folder, lang: Language, file: Input = None, threads: Threads = None) -> None:
    """Print word/UPOS pairs from the model's own POS head."""
    loaded = load(model, threads=threads)
    for lines in blocks(read_lines, file):
        print_lines(" ".join(f"{word}/{upos}" for word, upos in words) for words in loaded.tag(lines, lang))


@app.command()
def embed(
    model: Folder,
    lang: Language,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .npy file to write.")],
    file: Input = None,
    layer: Annotated[int | None, typer.Option(help="An encoder layer; 0 is the embeddings. Default: the last.")] = None,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Write one sentence vector for each line."""
    from interlingua.inference.npy import write_rows

    loaded = load(model, device=device, threads=threads)
    with atomic(output) as partial:
        write_rows(
            partial,
            (loaded.embed(lines, lang, layer=layer) for lines in blocks(read_lines, file)),
            loaded.folder.shape.width,
        )
