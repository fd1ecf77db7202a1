import os
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

IMPORT_ROOT = Path(workflow.basedir, "workflow_scripts")
if IMPORT_ROOT.is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(IMPORT_ROOT))

import interlingua
from interlingua.errors import UserError
from interlingua.workflow import warm
from interlingua.workflow.overlays import check_files, check_flags
from interlingua.workflow.runs import Run
from interlingua.workflow.schedule import Command


def or_stop(function, *arguments):
    """A user's mistake ends the run with its message, and without Snakemake's traceback."""
    try:
        return function(*arguments)
    except UserError as error:
        sys.exit(f"error: {error}")


THESIS = Path(workflow.basedir, "config.yaml")
if workflow.is_main_process:
    or_stop(check_flags, sys.argv)
    or_stop(check_files, [THESIS, *workflow.configfiles])


configfile: THESIS


CONFIG_FILES = [THESIS, *map(Path, workflow.config_settings.configfiles)]
this_run = or_stop(Run, config, CONFIG_FILES, workflow.config_settings.config, workflow.remote_exec)

# With `--logger interlingua`, it shows the jobs' warnings and errors itself.
DISPLAYS = [own for own in workflow.logger_manager.get_log_handlers() if hasattr(own, "follow") and not workflow.dryrun]
for display in DISPLAYS:
    display.follow(this_run)

ENVIRONMENT = Path(workflow.basedir, "envs", "interlingua.yaml")

# Jobs find this package, and this Python unless conda puts its own in front.
for variable, folder in (("PYTHONPATH", Path(interlingua.__file__).parents[1]), ("PATH", Path(sys.executable).parent)):
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
if USES_CONDA:
    if not IMPORT_ROOT.is_dir():
        sys.exit(
            "error: --sdm conda needs a clone of the repository; an installed interlingua runs in its own environment"
        )
    # Snakemake takes PYTHONPATH from conda's jobs.
    shell.prefix("set -euo pipefail; export PYTHONPATH={IMPORT_ROOT:q}; ")


wildcard_constraints:
    variant=r"[^.]+",
    dataset=r"[^.]+",
    lang=r"[^.]+",
    vocabulary=r"[^.]+",


def begin(logs):
    this_run.begin()
    if not (workflow.non_local_exec or USES_CONDA):
        warm.start([step.rule() for step in this_run.jobs.values()])
    for display in DISPLAYS:
        display.begin(logs)


def end(succeeded):
    this_run.end(succeeded, show_warnings=workflow.non_local_exec and not DISPLAYS)


def asked():
    """What the command line asks for, and whether its jobs will be executed. Known once the rules have been read."""
    flags, executor = workflow.dag_settings, workflow.executor_plugin
    targets = list(flags.targets or ["all"])
    command = Command(targets, [*flags.forcerun, *targets * flags.forcetargets], flags.until, flags.forceall)
    return command, bool(executor) and not (workflow.dryrun or workflow.touch)


def waits_for(step):
    """The stamps of those jobs of this run that make a step's inputs. The step's class names the files."""
    return lambda wildcards: or_stop(this_run.before_job, step.job_pattern().format(**wildcards), *asked())


def makes(target):
    """A rule with no input at all would count as a job, even with nothing to do."""
    return lambda wildcards: or_stop(this_run.before_target, target, *asked()) or [THESIS]


def stamp(step):
    return touch(this_run.stamp(step.job_pattern()))


def log_of(step):
    return this_run.layout.job_log(step.job_pattern())


def command(step, options=""):
    """Output goes to the rule's log. Its warnings are shown; after a failure, its message or else its last lines."""
    settings = shlex.quote(str(this_run.layout.settings(step.job_pattern()))).replace("{", "{wildcards.")
    job = f"python -m interlingua step {settings} --threads {{threads}} {options} > {{log:q}} 2>&1"
    if DISPLAYS:
        return job
    cause = "grep -a -m 1 -A 5 '^error: ' {log:q} || tail -n 8 {log:q}"
    return f"if {job}; then grep -a '^warning: ' {{log:q}} >&2 || true; else ({cause}) >&2; exit 1; fi"


ON_DEVICE = "--gpus {params.gpus}"
AS_TRAINING = ON_DEVICE + " --compute {params.compute:q}"


def compute(wildcards):
    return this_run.config.compute.model_dump_json(exclude_defaults=True)
