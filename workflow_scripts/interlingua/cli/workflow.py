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
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="For each corpus two line-aligned files, or one with both.")
    ],
    langs: Annotated[tuple[str, str] | None, typer.Option(help="Default: from names such as corpus.ca.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The config to write.")] = Path("experiment.yaml"),
) -> None:
    """Write a commented config for your own corpora."""
    from interlingua.workflow.starter import write_starter

    typer.echo(write_starter(files, langs, output), err=True)


@app.command()
def keys(beginning: Annotated[str, typer.Argument(help="Such as `training`. Default: all keys.")] = "") -> None:
    """Explain the config's keys."""
    from interlingua.workflow.keys import keys_page

    typer.echo(keys_page(beginning), nl=False)


@app.command()
def doctor(
    results: Annotated[Path, typer.Argument(help="Where the results will go.")] = Path("results"),
    gigabytes: Annotated[float, typer.Option(min=0, help="Free space needed; 14 hold one thesis training.")] = 14,
) -> None:
    """Check that this machine can train, and say how to mend what fails. On a cluster, run it under srun."""
    from interlingua.machine.doctor import examine

    failed = False
    for finding in examine(results, gigabytes):
        typer.echo(finding)
        failed |= bool(finding.remedy)
    raise typer.Exit(int(failed))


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
    preset: Annotated[str | None, typer.Option(help="Also keep what this built-in overlay asks for.")] = None,
    configfile: Annotated[list[Path] | None, typer.Option(help="Likewise; repeat it for several overlays.")] = None,
) -> None:
    """Free the disk of trainings that are neither published, nor running, nor asked for by the config."""
    from interlingua.experiment import load_config
    from interlingua.workflow.launch import ROOT, preset_files
    from interlingua.workflow.status import prune

    overlays = [*map(Path, preset_files(preset)), *(configfile or [])]
    typer.echo(prune(results, delete, [load_config(ROOT / "config.yaml", *overlays)] if overlays else []))


@app.command()
def step(
    settings: Annotated[Path, typer.Argument(help="A file in results/<experiment>/settings.")],
    threads: Annotated[int, typer.Option(min=1)] = 1,
    gpus: Annotated[int, typer.Option(min=0, help="On all nodes together.")] = 0,
    nodes: Annotated[int, typer.Option(min=1, help="Of a training, inside a SLURM job.")] = 1,
    compute: Annotated[str, typer.Option(help="The config's `compute` section, as JSON.")] = "{}",
) -> None:
    """Run one job by hand, as `snakemake -p` prints it."""
    from interlingua.config import Compute
    from interlingua.job import Job
    from interlingua.workflow.runner import run_job

    run_job(settings, Job(threads, gpus, Compute.model_validate_json(compute), nodes=nodes))
