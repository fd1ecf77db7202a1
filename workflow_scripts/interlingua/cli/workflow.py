"""Commands that start the workflow, and those that its rules call."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[str | None, typer.Option(help="A built-in overlay, such as demo or small.")] = None,
) -> None:
    """Run the workflow in this folder. Further arguments go to Snakemake."""
    from interlingua.workflow.launch import launch

    launch(preset, context.args)


@app.command()
def init(
    files: Annotated[list[Path], typer.Argument(metavar="FILE [FILE]", help="Two line-aligned files, or one TSV.")],
    langs: Annotated[tuple[str, str] | None, typer.Option(help="Default: from names such as corpus.ca.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The config to write.")] = Path("experiment.yaml"),
) -> None:
    """Write a commented config for your own corpus."""
    from interlingua.workflow.starter import write_starter

    typer.echo(write_starter(files, langs, output), err=True)


@app.command()
def status(
    results: Annotated[Path, typer.Argument(help="All results, or one experiment's.")] = Path("results"),
) -> None:
    """Show each training's progress, best loss, time left and disk use."""
    from interlingua.workflow.status import describe

    typer.echo(describe(results))


@app.command()
def prune(
    results: Annotated[Path, typer.Argument(help="All results, or one experiment's.")] = Path("results"),
    delete: Annotated[bool, typer.Option("--delete", help="Without this, only list.")] = False,
) -> None:
    """Free the disk of trainings whose settings are no longer the current ones."""
    from interlingua.workflow.status import prune

    typer.echo(prune(results, delete))


@app.command()
def step(
    settings: Annotated[Path, typer.Argument(help="A file in results/<experiment>/settings.")],
    wildcards: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    threads: Annotated[int, typer.Option(min=1)] = 1,
    gpus: Annotated[int, typer.Option(min=0)] = 0,
    compute: Annotated[str, typer.Option(help="The config's `compute` section, as JSON.")] = "{}",
) -> None:
    """Run one rule's step by hand, as `snakemake -p` prints it."""
    from interlingua.config import Compute
    from interlingua.workflow.runner import run_step

    values = dict(wildcard.partition("=")[::2] for wildcard in wildcards or [])
    run_step(settings, values, threads, gpus, Compute.model_validate_json(compute))


@app.command(hidden=True)
def fetch(url: str, output: Path, sha256: str = "", member: str = "") -> None:
    """Download a file, or one member of an archive."""
    from interlingua.corpus.download import download

    download(url, output, sha256 or None, member or None)


@app.command(hidden=True)
def fetch_tagger(lang: str, output: Path) -> None:
    """Download the Stanza package that OUTPUT is named after."""
    from interlingua.text.tagger import download_tagger

    download_tagger(lang, output)


@app.command(hidden=True)
def fetch_encoder(name: str, output: Path) -> None:
    """Download a Hugging Face encoder."""
    from interlingua.evaluation.encoders import download_encoder

    download_encoder(name, output)


@app.command(hidden=True)
def synthesize(folder: Path) -> None:
    """Write the built-in synthetic corpus."""
    from interlingua.corpus.synthetic import synthesize

    synthesize(folder)
