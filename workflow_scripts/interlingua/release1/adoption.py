"""A lineage for the data that release 0.1 prepared, from the records of its jobs and runs, so that it can be kept."""

from functools import cache

from interlingua.experiment import Experiment, parse_config
from interlingua.release1.names import CODE, has_written, job_record, run_record
from interlingua.workflow.graph import Graph
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.lineage import Lineage, digests, file_key

RECORD_NAMES = {
    "make_sets": "make_sets",
    "clean": "clean",
    "tokenize": "tokenize.{lang}",
    "vocabulary": "vocabulary.{lang}",
    "joint_vocabulary": "joint_vocabulary",
    "binarize": "binarize.{lang}.{vocabulary}",
    "train_tagger": "train_tagger.{lang}.{lang}",
    "tag": "tag.{lang}.{shard}",
    "align_tags": "align_tags.{lang}.{vocabulary}",
}


def adopt_prepared_data(ledger: Ledger) -> None:
    layout, runs = ledger.layout, dict[str, str]()
    if not has_written(layout):
        return
    configs: dict[str, dict[str, object]] = {}

    @cache
    def graph_of(run: str) -> Graph:
        return Experiment(parse_config(configs[run] | {"text": "moses"}), layout.root).graph

    prepared = (step for step in ledger.graph.steps.values() if step.rule() in RECORD_NAMES)
    for today in ledger.graph.behind(path for step in prepared for path in step.outputs(layout)):
        name = today.job_name
        if today.provides or name in ledger.lineages:
            continue
        record = job_record(layout, today.fill(RECORD_NAMES[today.rule()]))
        if not record or not (config := run_record(layout, record).get("config")):
            continue
        configs[run := record["run"].rpartition("/")[2]] = config
        if not (step := graph_of(run).steps.get(name)):
            continue
        inputs, outputs = step.inputs(layout), step.outputs(layout)
        producers = {own.job_name for path in inputs if (own := graph_of(run).producer(path))}
        # Runs are named by their dates. An interrupted one may have remade an input, and not this step's result.
        if all(path.exists() for path in outputs) and all(own in runs and runs[own] <= run for own in producers):
            read = {file_key(path, layout): record["inputs"].get(str(path), {}).get("sha256") for path in inputs}
            unrecorded = digests((path for path in inputs if not read[file_key(path, layout)]), layout)
            found = {key: value for key, value in read.items() if value} | unrecorded
            ledger.enter(today, Lineage(step.dump(), CODE, found, digests(outputs, layout)))
            runs[name] = run
