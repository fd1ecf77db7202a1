"""What Snakemake's SLURM plugins leave undone: noticing jobs that are lost, and passing SLURM_CONF on."""

import os
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from interlingua.training.allocation import run_slurm

# The plugin waits for SLURM to requeue such jobs, which not every cluster does.
LOST = ("PREEMPTED", "NODE_FAIL", "VANISHED")
OTHER_CLUSTER = ("cluster", "clusters", "slurm_cluster")  # squeue does not list a job that has such a resource


def resubmit_lost_jobs(executor_class: Any) -> None:
    """Makes the plugin's executor report lost jobs as failed, so that Snakemake submits them again."""
    plugins_check = executor_class.check_active_jobs
    suspected: set[str] = set()

    async def check_active_jobs(executor: Any, active: list[Any]) -> AsyncIterator[Any]:
        states = _states(executor.run_uuid) if active else {}
        # The plugin would forget its jobs while the controller does not answer.
        waiting = active if states is None else [one async for one in plugins_check(executor, active)]
        for one in waiting:
            number, job = one.external_jobid, one.job
            is_known = states is not None and not any(map(job.resources.get, OTHER_CLUSTER))
            state = (states or {}).get(number, "VANISHED") if is_known else "UNKNOWN"
            if state not in LOST:
                suspected.discard(number)
                yield one
            elif number not in suspected:  # a job that SLURM requeues may pass through such a state
                suspected.add(number)
                yield one
            elif all(map(os.path.exists, job.output)):  # it ended well, and SLURM has forgotten it since
                executor.report_job_success(one)
            else:
                executor.report_job_error(one, msg=f"SLURM job {number} was lost: {state}. ")

    executor_class.check_active_jobs = check_active_jobs


def _states(run: str) -> dict[str, str] | None:
    result = run_slurm("squeue", "--noheader", "--all", "--array", "--states=all", f"--name={run}", "--format=%i %T")
    return None if result.returncode else dict(line.split() for line in result.stdout.splitlines())


def keep_slurm_conf_for_sbatch(plugin: Any) -> None:
    """If Snakemake itself runs in a job, the plugin deletes all of SLURM's variables before it submits any."""
    delete_all = plugin.delete_slurm_environment

    def delete_slurm_environment() -> None:
        configuration = os.environ.get("SLURM_CONF")
        delete_all()
        if configuration:
            os.environ["SLURM_CONF"] = configuration

    plugin.delete_slurm_environment = delete_slurm_environment


def keep_slurm_conf_for_srun(wrappers: Path) -> None:
    """The jobstep plugin drops SLURM_CONF as it starts the job's second Snakemake, by srun or directly.

    The srun in `wrappers` puts it back, and so does this function in the second Snakemake.
    """
    if kept := os.environ.get("INTERLINGUA_SLURM_CONF"):
        os.environ.setdefault("SLURM_CONF", kept)
    elif "SLURM_CONF" in os.environ and (srun := shutil.which("srun")):
        os.environ.update(
            INTERLINGUA_SRUN=srun,
            INTERLINGUA_SLURM_CONF=os.environ["SLURM_CONF"],
            PATH=f"{wrappers}{os.pathsep}{os.environ['PATH']}",
        )
