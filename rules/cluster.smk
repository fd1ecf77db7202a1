# What jobs ask of SLURM. A training's defaults are here and not in the profile, because any --set-resources on the
# command line replaces the profile's whole block.

import re

import snakemake_executor_plugin_slurm

from interlingua.workflow.slurm import keep_slurm_conf_for_sbatch, keep_slurm_conf_for_srun, resubmit_lost_jobs

resubmit_lost_jobs(snakemake_executor_plugin_slurm.Executor)
keep_slurm_conf_for_sbatch(snakemake_executor_plugin_slurm)
if workflow.remote_exec:
    keep_slurm_conf_for_srun(Path(workflow.basedir, "slurm", "bin"))


def gpus(wildcards, resources):
    """On all nodes together. `gpu` counts them so; `gres` counts those of one node."""
    named = re.fullmatch(r"gpu(?::[\w.]*[A-Za-z][\w.]*)?(?::(\d+))?", str(resources.get("gres", "")))
    if named:
        return int(named[1] or 1) * nodes(wildcards, resources)
    return int(resources.get("gpu") or bool(resources.get("gpu_model")))


def nodes(wildcards, resources):
    return int(resources.get("nodes") or 1)


def under_slurm():
    if "SLURM_JOB_ID" in os.environ:
        return True
    if not workflow.executor_plugin:
        return False
    if workflow.dryrun:  # it has an executor of its own, so only the command line tells
        return any(Path(word.rpartition("=")[2]).name == "slurm" for word in sys.argv)
    return workflow.executor_plugin.name == "slurm"


def from_request(function, *keys):
    """A resource that follows from some others of its rule, which Snakemake does not pass to such a function."""

    def resource(wildcards, input, attempt, rulename):
        own = workflow.get_rule(rulename)
        others = set(own.resources) - {"_cores", *keys}
        expanded = own.expand_resources(dict(wildcards.items()), input, attempt, others)
        return function(wildcards, {key: expanded.get(key) for key in keys})

    return resource


def _default_gpus(wildcards, asked):
    return nodes(wildcards, asked) if under_slurm() and not gpus(wildcards, asked) else None


def _training_memory(wildcards, asked):
    """Of one node. Each GPU's process reads the whole state when it resumes."""
    return 24000 + 8000 * max(1, -(-gpus(wildcards, asked) // nodes(wildcards, asked)))


def _tasks(wildcards, asked):
    """The plugin gives a job without GPUs one task, and so one node. With GPUs it would read this as tasks per GPU."""
    return nodes(wildcards, asked) if nodes(wildcards, asked) > 1 and not gpus(wildcards, asked) else None


def _starts_its_own_step(wildcards, asked):
    """The plugin leaves srun to a job that has an `mpi` resource, and submits it as usual if that is 0."""
    return 0 if nodes(wildcards, asked) > 1 else None


GPU_REQUEST = ("gpu", "gpu_model", "gres", "nodes")
a_gpu_under_slurm = from_request(_default_gpus, "gres", "nodes")
training_memory = from_request(_training_memory, *GPU_REQUEST)
a_task_on_each_node = from_request(_tasks, *GPU_REQUEST)
own_step_on_several_nodes = from_request(_starts_its_own_step, "nodes")
