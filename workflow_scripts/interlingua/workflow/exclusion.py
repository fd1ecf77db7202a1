"""Two runs on one experiment would overwrite each other's results. A lock says that a run is alive."""

import atexit
import os
import shlex
import shutil
import socket
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from interlingua.errors import UserError
from interlingua.files import read_json, write_json


class Presence:
    """A run's own folder, which is gone when the run is. Runs with equal settings may do different jobs at once."""

    def __init__(self, folder: Path, settings: str) -> None:
        self.folder, self._settings = folder.absolute(), settings
        self._experiment = folder.parents[1]
        self._lock = FileLock(self.folder / "lock", timeout=0, thread_local=False)
        started = f"started at {datetime.now():%Y-%m-%d %H:%M:%S} as `{shlex.join(['snakemake', *sys.argv[1:]])}`"
        self._name = f"process {os.getpid()} on {socket.gethostname()}, {started}"

    def claim(self, jobs: Collection[str]) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.parent / "lock"):
            for other in self._others():
                shared = sorted(set(jobs) & set(other["jobs"]))
                if shared or other["settings"] != self._settings:
                    doing = (
                        f"is already to run {shared[0]}"
                        if other["settings"] == self._settings
                        else "has other settings"
                    )
                    raise UserError(
                        f"another run is working in {self._experiment}, and {doing}: {other['name']}. "
                        "Wait for it, stop it, or give this one an `experiment` of its own"
                    )
            if not self._lock.is_locked:
                self.folder.mkdir(exist_ok=True)
                self._lock.acquire()
                atexit.register(self.leave)
            write_json(self.folder / "run.json", {"name": self._name, "settings": self._settings, "jobs": list(jobs)})

    def leave(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.release()

    def _others(self) -> Iterator[dict[str, Any]]:
        for folder in sorted(self.folder.parent.iterdir()):
            if folder.is_dir() and folder != self.folder:
                with suppress(FileNotFoundError):  # it ended just now
                    try:
                        with FileLock(folder / "lock", timeout=0):
                            shutil.rmtree(folder, ignore_errors=True)  # of a run that was killed
                    except Timeout:
                        yield read_json(folder / "run.json")
