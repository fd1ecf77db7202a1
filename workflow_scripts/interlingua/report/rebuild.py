"""`snakemake tables`: metrics.tsv and all tables, from those score files on disk that are current."""

import logging
from pathlib import Path

from interlingua.errors import UserError
from interlingua.experiment import Experiment
from interlingua.job import Job
from interlingua.release1 import scores as release1
from interlingua.release1.adoption import adopt_prepared_data
from interlingua.report.obsolete import withdraw_shown
from interlingua.report.steps import FromScores, Metrics, Table
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.protection import Protection
from interlingua.workflow.runner import make

log = logging.getLogger(__name__)


def rebuild_tables(experiment: Experiment, job: Job) -> None:
    layout, steps = experiment.layout, experiment.graph.steps.values()
    (metrics,) = (step for step in steps if isinstance(step, Metrics))
    if not any(layout.root.glob("scores/*/seed*/*.json")):
        raise UserError(
            f"there are no results in {layout.cleaning.parent} yet; run the workflow, or copy that folder here"
        )
    ledger = Ledger(experiment.graph)
    adopt_prepared_data(ledger)
    Protection(ledger, experiment.config.on_code_change)
    tables = [step for step in steps if isinstance(step, FromScores)]
    problems: dict[Path, str] = {}
    for path in dict.fromkeys(path for step in tables for path in step.reads()):
        file = layout.root / path
        if not file.exists():
            problems[path] = "missing"
            log.warning("missing: %s", file)
        elif ledger.reasons(maker := ledger.graph.makers[file]) and not release1.is_current(file, ledger, experiment):
            problems[path] = "stale"
            log.warning("stale, as %s: %s", ledger.first_cause(maker), file)

    marks = release1.marks(experiment, ledger)
    obsolete = set()
    for step in tables:
        own = step.item.selection(step.seeds).files.values() if isinstance(step, Table) else ()
        if step is not metrics and set(own or step.reads()) <= problems.keys():
            log.warning("%s: not written, as none of its results are here and current", step.job_name)
            obsolete.add(step.job_name)
        else:
            left_out = {path: problems[path] for path in step.reads() if path in problems}
            marked = {path: marks[path] for path in step.reads() if path in marks and path not in problems}
            make(step.model_copy(update={"left_out": left_out, "marks": marked}), layout, job)
    # Figures and pages are not made here. One that shows other results than today's must not pass for current.
    for drawn in (step for step in steps if step.is_shown and not isinstance(step, FromScores)):
        lineage = ledger.lineages.get(drawn.job_name)
        if ledger.reasons(drawn) if lineage else "stale" in problems.values():
            obsolete.add(drawn.job_name)
    withdraw_shown(obsolete.__contains__, layout)
    log.info("wrote %s and %s", layout.table("*", "*"), layout.metrics)
