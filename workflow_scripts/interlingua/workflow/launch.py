"""Starting Snakemake on the workflow that is installed with this package."""

import os
import re
import sys
from itertools import takewhile
from pathlib import Path

from interlingua.errors import UserError
from interlingua.workflow.overlays import check_files

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow's files inside the package; a checkout has them at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
WANTS_SNAKEMAKES_LOG = ("--logger", "--dry", "--printshellcmds", "--verbose", "--quiet", "--list", "--lint", "--report")


def launch(preset: str | None, arguments: list[str]) -> None:
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(preset, arguments)])


def preset_files(preset: str | None) -> list[str]:
    presets = {path.stem: str(path) for path in sorted((ROOT / "configs").glob("*.yaml"))}
    if preset and preset not in presets:
        raise UserError(f"--preset: '{preset}' is none of {', '.join(presets)}")
    return [presets[preset]] if preset else []


def snakemake_arguments(preset: str | None, arguments: list[str]) -> list[str]:
    """Config files are gathered under one flag, since Snakemake keeps only the last of several."""
    overlays = preset_files(preset)
    pending = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith(("--configfile", "--profile")) else [word])
    ]
    passed: list[str] = []
    while pending:
        word = pending.pop(0)
        if word in ("--configfile", "--configfiles"):
            files = list(takewhile(lambda name: name.endswith((".yaml", ".yml", ".json")), pending))
            overlays, pending = overlays + files, pending[len(files) :]
        elif word == "slurm" and passed[-1:] == ["--profile"] and not Path(word).is_dir():
            passed.append(str(ROOT / word))
        else:
            passed.append(word)
    if not any(word.startswith(("--cores", "-c", "--profile", "--jobs", "-j")) for word in passed):
        passed = ["--cores=all", *passed]
    if not any(word.startswith(("--scheduler", "--profile")) for word in passed):
        passed = ["--scheduler=greedy", *passed]  # the default starts a solver for each choice
    if not any(
        word.startswith(WANTS_SNAKEMAKES_LOG) or re.fullmatch(r"-[a-zA-Z]*[npq][a-zA-Z]*", word) for word in passed
    ):
        passed = ["--logger=interlingua", *passed]
    check_files(overlays)  # Snakemake reads them before the Snakefile can
    return [*(["--configfile", *overlays] if overlays else []), f"--snakefile={ROOT / 'Snakefile'}", *passed]
