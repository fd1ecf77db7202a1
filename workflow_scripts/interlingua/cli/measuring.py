"""Measuring models and comparing experiments, without a config."""

import logging
import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from interlingua.cli.streams import Threads

app = typer.Typer()

Output = Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the results go.")]


@app.command()
def evaluate(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Model folders, or Hugging Face names.")],
    test: Annotated[str, typer.Option(metavar="'FILE.{lang}'", help="Line-aligned files, one for each language.")],
    output: Output,
    lang: Annotated[
        list[str] | None, typer.Option(help="Repeat for each language. Default: all that have a file.")
    ] = None,
    beam: Annotated[int, typer.Option(min=1)] = 5,
    threads: Threads = None,
    device: Literal["cpu", "cuda"] = "cpu",
    precision: Literal["float32", "bfloat16", "float16"] = "float32",
) -> None:
    """Score models on your test files: BLEU, retrieval and layers. Others are compared with the first."""
    import torch

    from interlingua.config import Decoding, validate
    from interlingua.inference.devices import check_device
    from interlingua.job import Job, log_to_stderr
    from interlingua.standalone.evaluate import evaluate

    log_to_stderr(only="interlingua.standalone")
    logging.getLogger("interlingua").addHandler(logging.NullHandler())  # the steps' warnings stand under the table
    check_device(device)
    torch.set_num_threads(threads := threads or min(8, os.cpu_count() or 1))
    decoding = validate(Decoding, {"beam": beam, "length_penalty": 1.0})
    evaluate(models, test, lang or [], output, decoding, precision, Job(threads, int(device == "cuda")))
    _print_comparison(output)


@app.command()
def compare(
    experiments: Annotated[list[Path], typer.Argument(metavar="EXPERIMENT_FOLDER...", help="Such as results/small.")],
    output: Output,
) -> None:
    """Set several experiments in one table. Others are compared with the first one's baseline."""
    from interlingua.standalone.compare import compare

    compare(experiments, output)
    _print_comparison(output)


def _print_comparison(output: Path) -> None:
    from interlingua.cli.streams import print_lines
    from interlingua.files import read_lines
    from interlingua.layout import Layout

    layout = Layout(output)
    if (table := layout.table("comparison", "md")).exists():
        print_lines(read_lines(table))
    typer.echo(f"Wrote {layout.metrics} and {layout.report}", err=True)
