"""Living within a SLURM time limit. No signal reaches Python there, so the job watches the clock."""

import logging
import math
import os
import re
import subprocess
import time
from typing import NoReturn

from interlingua.errors import UserError

log = logging.getLogger(__name__)

LONGEST_MARGIN_SECONDS = 600
KILL_WAIT_SECONDS = 300


def parse_time_left(text: str) -> float:
    """squeue's [days-][hours:]minutes:seconds; anything else, such as UNLIMITED, is no limit."""
    match = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)", text.strip())
    if not match:
        return math.inf
    return sum(int(part or 0) * unit for part, unit in zip(match.groups(), (86400, 3600, 60, 1), strict=True))


class Allocation:
    def __init__(self) -> None:
        self.job = os.environ.get("SLURM_JOB_ID")
        self._start, self._end = time.monotonic(), math.inf
        self.refresh()

    def refresh(self) -> None:
        """Limits can be changed while a job runs. A busy controller leaves the last answer standing."""
        if self.job:
            left = parse_time_left(run_slurm("squeue", "-h", "-j", self.job, "-o", "%L").stdout)
            if math.isfinite(left):
                self._end = time.monotonic() + left

    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def is_ending(self, slowest_step: float = 0) -> bool:
        """True once what is left may not hold another step and a save."""
        margin = min(LONGEST_MARGIN_SECONDS, (self._end - self._start) / 10) + 2 * slowest_step
        return self.seconds_left() < margin

    def requeue(self, leader: bool) -> NoReturn:
        """Snakemake keeps waiting for a requeued job, so this uses up none of its retries."""
        assert self.job
        if leader:
            log.info("the time limit is near: requeueing job %s", self.job)
            if (result := run_slurm("scontrol", "requeue", self.job)).returncode:
                raise UserError(
                    f"out of time, and SLURM would not requeue the job ({result.stderr.strip()}); the state is saved"
                )
        time.sleep(KILL_WAIT_SECONDS)
        raise UserError("out of time, and SLURM did not end the requeued job; the state is saved")


def run_slurm(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))
