"""The `interlingua` command. Data goes to stdout; messages go to stderr."""

import os
import sys

import typer

from interlingua.cli import applications, measuring, models, workflow
from interlingua.errors import UserError

app = typer.Typer(
    help="Train, measure and use multilingual translation models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(models.app)
app.add_typer(measuring.app)
app.add_typer(applications.app)
app.add_typer(workflow.app)


def main() -> None:
    try:
        app(prog_name="interlingua")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
