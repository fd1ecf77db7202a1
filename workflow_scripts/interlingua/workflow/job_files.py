"""Writing down all that a job needs, so that nothing reaches it later from the config."""

from pathlib import Path

from interlingua.config import Config
from interlingua.model.folder import DESCRIPTION, WEIGHTS
from interlingua.training.steps import Training
from interlingua.workflow.code import code_fingerprint
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.lineage import file_key
from interlingua.workflow.protection import origin
from interlingua.workflow.runner import JobFile
from interlingua.workflow.step import Step, import_path


def write_job_file(step: Step, ledger: Ledger, config: Config, pieces: list[str] | None = None) -> Path:
    layout, raw = ledger.layout, ledger.graph.raw_inputs([step])
    JobFile(
        step=import_path(type(step)),
        settings=step.dump(),
        code=code_fingerprint(*step.code()),
        forced=step.job_name in ledger.forced,
        raw={file_key(path, layout): ledger.on_disk(path) for path in raw},
        rows={str(path): config.rows.get(str(path)) for path in raw if path.name not in (DESCRIPTION, WEIGHTS)},
        origin=origin(step, ledger) if isinstance(step, Training) else None,
        policy=config.on_code_change,
        pieces=pieces,
    ).write(layout.settings(step.job_name))
    return layout.settings(step.job_name)
