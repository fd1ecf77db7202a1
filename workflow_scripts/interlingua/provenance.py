"""What a result was made with: packages, commit and hardware."""

import os
import platform
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

import psutil

from interlingua import __version__


def software() -> dict[str, object]:
    packages = {dist.name.lower(): dist.version for dist in metadata.distributions() if dist.name}
    return {
        "interlingua": __version__,
        "commit": _commit(),
        "python": platform.python_version(),
        "packages": dict(sorted(packages.items())),
    }


def machine() -> dict[str, object]:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "cpu": named[1] if named else platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": platform.system(),
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
    }


def _commit() -> str | None:
    checkout = Path(__file__).parents[2]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
