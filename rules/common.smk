import os
import re
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

IMPORT_ROOT = Path(workflow.basedir, "workflow_scripts")
if IMPORT_ROOT.is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(IMPORT_ROOT))

import interlingua
from interlingua.corpus import synthetic
from interlingua.errors import UserError
from interlingua.layout import JOINT, OWN, VALID, encoder_folder
from interlingua.workflow.overlays import check_files, check_flags
from interlingua.workflow.plan import Plan
from interlingua.workflow.runs import begin_run, end_run, remember_training_code, resolve_config
from interlingua.workflow.settings import Settings, slice_name
from interlingua.workflow.steps import code_fingerprint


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


plan = or_stop(lambda: Plan(resolve_config(config, workflow.remote_exec, sys.argv)))
settings = Settings(plan)
experiment, layout, outline = plan.config, plan.layout, settings.outline

# A run that keeps its trainings may have nothing to do, and then never reaches `onstart`.
if experiment.on_code_change == "keep" and workflow.is_main_process and not workflow.output_settings.dryrun:
    remember_training_code(plan)

ENVIRONMENT = Path(workflow.basedir, "envs", "interlingua.yaml")
TABLE_FORMATS, FIGURE_FORMATS = ("md", "tex", "csv"), ("png", "pdf")

# Jobs find this package, and this Python unless conda puts its own in front.
for variable, folder in (("PYTHONPATH", Path(interlingua.__file__).parents[1]), ("PATH", Path(sys.executable).parent)):
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    if not IMPORT_ROOT.is_dir():
        sys.exit(
            "error: --sdm conda needs a clone of the repository; an installed interlingua runs in its own environment"
        )
    # Snakemake takes PYTHONPATH from conda's jobs. A prefix is not part of a rule's code, so the clone may move.
    shell.prefix("set -euo pipefail; export PYTHONPATH={IMPORT_ROOT:q}; ")


wildcard_constraints:
    lang=r"\w+",
    direction=r"\w+-\w+",
    variant="|".join(plan.variants),
    dataset="|".join(plan.datasets),
    seed=r"[1-9]\d*",
    shard=r"\d+",
    encoder="|".join(map(re.escape, experiment.sts.encoders)) or "(?!)",
    vocabulary=f"{OWN}|{JOINT}",


def command(arguments):
    """Output goes to the rule's log. After a failure, its message or else its last lines are shown."""
    show_cause = "{{ grep -m 1 -A 2 '^error: ' {log:q} || tail -n 8 {log:q}; }} >&2"
    return f"python -m interlingua {arguments} > {{log:q}} 2>&1 || ({show_cause}; exit 1)"


def step(*wildcards, options=""):
    values = "".join(f" {name}={{wildcards.{name}}}" for name in wildcards)
    return command(f"step {{input.settings:q}}{values} --threads {{threads}} {options}")


ON_DEVICE = "--gpus {params.gpus}"
AS_TRAINING = ON_DEVICE + " --compute {params.compute:q}"


def gpus(wildcards, resources):
    """From `gpu` or `gres`. Snakemake reruns nothing for a parameter that depends on resources."""
    named = re.fullmatch(r"gpu(?::[\w.]*[A-Za-z][\w.]*)?(?::(\d+))?", str(resources.get("gres", "")))
    return int(named[1] or 1) if named else int(resources.get("gpu") or bool(resources.get("gpu_model")))


def compute(wildcards, resources):
    return experiment.compute.model_dump_json(exclude_defaults=True)


def settings_text(wildcards):
    return or_stop(settings.text, wildcards.name)


def raw_files(name):
    def files(wildcards):
        # Snakemake compares only files under 1 MB by content, so touching a corpus would rerun everything.
        # This is --max-checksum-file-size, set at the first moment that a Snakefile can reach it.
        workflow.dag.max_checksum_file_size = workflow.persistence.max_checksum_file_size = 2**40
        return [or_stop(obtainable, file) for file in or_stop(settings.raw_files, name.format(**wildcards))]

    return files


def obtainable(file):
    if not (Path(file).exists() or file in plan.provided):
        raise UserError(f"{file}: no such file, and `downloads` in the config does not provide it")
    return file


def download_options(wildcards, output):
    """Depends on `output`, so a changed address never replaces a file that is already there."""
    download = plan.downloads[str(output.file)]
    return [download.url, f"--sha256={download.sha256 or ''}", f"--member={download.files[str(output.file)] or ''}"]


def needed_downloads():
    scoring = [slice_name(variant, score) for variant in plan.variants for score in plan.scores(variant)]
    tagged = settings.tagged_languages()
    steps = ["make_sets", "clean", *(f"train_tagger.{lang}" for lang in tagged), *scoring]
    preparing = {
        "sts": ["sts_pairs"],
        "mining": [f"mining_sets.{pair}" for pair in plan.mining.pairs],
        "online": ["train_online"],
        "expansion": ["fit_reranker"],
    }
    steps += [name for application, names in preparing.items() if scores(application) for name in names]
    files = {file for name in steps for file in or_stop(settings.raw_files, name)}
    taggers = [plan.tagger(lang) for lang in tagged if not plan.treebank(lang)]
    return [*sorted(files), *taggers, *map(encoder_folder, plan.encoders)]


def references(names=plan.datasets):
    return [layout.references(name, lang) for name in names for lang in plan.datasets[name].languages]


def base_model():
    return [Path(experiment.base_model, "model.json")] if experiment.base_model else []


def vocabularies(vocabulary, languages):
    own = layout.using(vocabulary)
    return [file(lang) for lang in languages for file in (own.truecaser, own.subwords)]


def arrays(variants, *names):
    layouts = [layout.using(plan.variants[variant].model.vocabulary) for variant in variants]
    return [own.array(lang, name) for own in layouts for lang in plan.languages for name in names]


def prepared(wildcards):
    variant = wildcards.variant
    names = ("ids", "offsets", "tags") if plan.has_head(variant) else ("ids", "offsets")
    return [*arrays([variant], *names), *vocabularies(plan.variants[variant].model.vocabulary, plan.languages)]


def translations(variant, seed, dataset, suffixes=("txt", "tok")):
    return [
        layout.translation(variant, seed, dataset, direction, suffix)
        for direction in plan.translated(dataset)
        for suffix in suffixes
    ]


def models():
    return [(variant, seed) for variant in plan.variants for seed in experiment.seeds]


def scores(evaluation):
    return [
        layout.scores(variant, seed, name)
        for variant, seed in models()
        for name in plan.scores(variant)
        if name.split(".")[0] == evaluation
    ]


def application(name, needs):
    """Its scores, and the table and the pages that they go into."""

    def inputs(wildcards):
        if not scores(name):
            sys.exit(f"error: {name}: nothing to run; the config's `{name}` section needs {needs}")
        return [*scores(name), layout.metrics, layout.report]

    return inputs


def training_sentences(languages):
    return [layout.sentences(lang) for lang in dict.fromkeys(languages)]


def translations_before_online(wildcards):
    directions = ["-".join(experiment.online.languages[::step]) for step in (1, -1)]
    return [
        layout.translation(wildcards.variant, wildcards.seed, test, direction)
        for test in plan.online_tests
        for direction in directions
    ]


def all_translations():
    tests = plan.tests if "bleu" in experiment.evaluations else []
    return [file for model in models() for test in tests for file in translations(*model, test)]


def maps():
    return [file(variant) for variant in plan.variants for file in (layout.umap, layout.decodings) if outline.maps]


def pages():
    return [layout.report, layout.explorer] if outline.maps else [layout.report]


def reference_tags(languages, *datasets):
    return [layout.word_tags(lang, f"test.{dataset}") for lang in languages for dataset in datasets]


def table_files():
    return [layout.table(name, suffix) for name in outline.tables for suffix in TABLE_FORMATS]


def figure_files():
    return [layout.figure(name, suffix) for name in outline.figures for suffix in FIGURE_FORMATS]
