"""Whether a score file of release 0.1 is still current. It names its settings, and its run names the raw data."""

from itertools import permutations
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from interlingua.config import Direction
from interlingua.evaluations.base import ScoreStep
from interlingua.evaluations.supervision import base_directions, planned
from interlingua.experiment import Experiment
from interlingua.files import fingerprint, read_json
from interlingua.layout import RELATIVE, VALID
from interlingua.model.folder import DESCRIPTION
from interlingua.release1.names import CODE, job_record, run_record, without_defaults
from interlingua.report.items import Marks
from interlingua.workflow.ledger import Ledger, Reason

# Keys that came later, with the values at which they change nothing.
LATER_KEYS: dict[str, object] = {
    "remove_from_training": True, "check_alignment": True, "mtdata": None, "pairs": [], "unseen_rows": None,
    "drop_copies": True, "drop_repeats": False, "max_dropped": 0.5, "min_derived": 0.1, "name": None, "one_way": False,
    "closed": None,
}  # fmt: skip


def is_current(path: Path, ledger: Ledger, experiment: Experiment) -> bool:
    """But for its code, which is all of release 0.1."""
    layout, step, content = ledger.layout, ledger.graph.makers[path], read_json(path)
    behind = ledger.graph.behind([path])
    if lineage := ledger.lineages.get(step.job_name):
        reasons = set().union(*map(ledger.reasons, behind))
        return lineage.code == CODE and reasons <= {Reason.CODE, Reason.UPSTREAM}
    if experiment.plan.text != "moses" or experiment.config.vocabulary_sizes:
        return False
    if not isinstance(step, ScoreStep):
        return "test_data" not in content
    model = layout.model(step.variant, step.seed) / DESCRIPTION
    if content.get("lineage") != _lineage(step, experiment) or (
        model.exists() and "origin" in read_json(model)["training"]
    ):
        return False
    evaluation, *dataset = step.score.split(".")
    record = job_record(layout, ".".join([f"score_{evaluation}", step.variant, *dataset, str(step.seed)]))
    read = run_record(layout, record).get("inputs", {}) if record else {}
    raw = (file for file in ledger.graph.raw_inputs(behind) if str(file) in read)
    return all(ledger.on_disk(file) in (None, read[str(file)]["sha256"]) for file in raw)


def marks(experiment: Experiment, ledger: Ledger) -> dict[Path, Marks]:
    """For the score files of directions that it may have written. It trained every direction that was planned."""
    plan, found = experiment.plan, {}
    # Without the base model, nothing tells which directions between its languages it was trained on.
    inherited = plan.inherited if base_directions(plan) is None else []
    unknown: list[str] = [Direction.of(*ends) for ends in permutations(inherited, 2)]
    for step in experiment.graph.steps.values():
        if isinstance(step, ScoreStep) and step.scores_directions and ledger.reasons(step):
            found[step.outputs(RELATIVE)[0]] = Marks(supervised=sorted(planned(plan, step.variant)), unknown=unknown)
    return found


def _lineage(step: ScoreStep, experiment: Experiment) -> str:
    plan, config, variant = experiment.plan, experiment.config, experiment.plan.variants[step.variant]
    datasets = [
        own.model_copy(update={"languages": own.languages or config.languages}) for own in plan.datasets.values()
    ]
    holds_out = config.reserve or not all(dataset.files for dataset in datasets)
    slices: list[dict[str, Any]] = [
        dict(datasets=datasets, corpora=plan.corpora if holds_out else [], pivot=plan.pivot, reserve=config.reserve),
        dict(
            pairs=plan.pairs,
            corpora=plan.training_corpora,
            pivot=plan.pivot,
            limits=config.cleaning,
            datasets={dataset.name: dataset.languages for dataset in datasets},
        ),
        dict(languages=plan.languages, size=config.joint_vocabulary)
        if variant.model.family != "specific"
        else dict(size=config.vocabulary, base_model=config.base_model),
        dict(
            variant=step.variant,
            settings=without_defaults(variant.model_dump()),
            directions=plan.directions,
            engine=config.engine,
            base_model=config.base_model,
        ),
        _own_slice(step, experiment),
    ]
    if step.rule() == "score_bleu":
        slices.append(dict(decoding=config.decoding))
    if plan.has_head(step.variant) or step.rule() == "score_pos_probe":
        for lang in plan.languages:
            trained = dict(treebank=plan.treebank(lang), steps=config.tagger.steps)
            fetched = dict(lang=lang, model=f"data/stanza/{lang}/{config.tagger.package}", shards=config.tagger.shards)
            slices.append(trained if plan.treebank(lang) else fetched)
    return fingerprint(_without_later_keys(to_jsonable_python(slices)))


def _own_slice(step: ScoreStep, experiment: Experiment) -> dict[str, Any]:
    own = step.model_dump(exclude={"seed", "english", "more_references", "part", "valid_parts", "tested", "reference"})
    if step.rule() == "score_bleu":
        del own["pivot"], own["languages"]
    steps, first_part = experiment.graph.steps, next(iter(own.pop("parts", {}).values()), None)
    if first_part:
        own["directions" if step.rule() == "score_bleu" else "languages"] = first_part
    match step.rule():
        case "score_sts":
            return own | dict(settings=steps["sts_pairs"].dump()["settings"], dataset=VALID)
        case "score_mining":
            settings = experiment.evaluations["mining"].settings.model_dump() | {"pairs": own["pairs"]}
            return dict(variant=step.variant, settings=settings)
        case "score_online":
            del own["directions"]
            return own | dict(settings=experiment.evaluations["online"].settings, tests=list(own["tests"]))
    return own


def _without_later_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_later_keys(own) for key, own in value.items() if (key, own) not in LATER_KEYS.items()}
    return list(map(_without_later_keys, value)) if isinstance(value, list) else value
