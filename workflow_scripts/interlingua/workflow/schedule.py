"""From a command's targets to the jobs that have to run. Snakemake is handed those alone."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from interlingua.config import Config
from interlingua.errors import UserError
from interlingua.experiment import STAGES, Experiment, with_applications
from interlingua.job import Job
from interlingua.release1.adoption import adopt_prepared_data
from interlingua.release1.defaults import as_it_read, began_under_it
from interlingua.workflow.code import code_fingerprint
from interlingua.workflow.ledger import Ledger, Reason
from interlingua.workflow.plan import Plan
from interlingua.workflow.protection import Protection
from interlingua.workflow.runner import is_made
from interlingua.workflow.step import Bundle, Step


@dataclass(frozen=True)
class Command:
    """Snakemake's own reading of its arguments. Each name is a rule or a file."""

    targets: Collection[str] = ("all",)
    forced: Collection[str] = ()  # --forcerun, and the targets under --force
    until: Collection[str] = ()
    force_all: bool = False


class Schedule:
    def __init__(self, config: Config, command: Command) -> None:
        names = [*command.targets, *command.forced, *command.until]
        seeds = [int(seed) for name in names for seed in re.findall(r"/seed([1-9]\d*)\b", name)]
        anew = config.on_code_change == "retrain" and set(command.targets) != {"tables"}
        self.as_release_1 = not anew and began_under_it(Plan(config).layout)
        config = as_it_read(config) if self.as_release_1 else config
        self.experiment = Experiment(with_applications(config, command.targets), further_seeds=seeds)
        self.graph, self.layout = self.experiment.graph, self.experiment.layout
        wanted = list(dict.fromkeys(path for name in names for path in self.files(name)))
        self.involved = self.graph.behind(wanted)
        self.ledger = Ledger(self.graph, (step.job_name for step in self.involved if self._is_forced(step, command)))
        adopt_prepared_data(self.ledger)
        self.protection = Protection(self.ledger, config.on_code_change)
        self._add_missing(wanted)
        self.jobs = {step.job_name: step for step in self.involved if self.ledger.reasons(step)}
        self.pieces: dict[str, list[str]] = {}  # of each bundle that is not needed whole
        self._narrow_bundles(set(wanted))
        for step in self.jobs.values():
            step.check(Job(compute=config.compute))
        for path in {*self.graph.raw_inputs(self.involved), *wanted}:
            if path not in self.graph.makers and not path.exists():
                raise UserError(f"{path}: no such file, and neither a step nor `downloads` in the config provides it")
        self.protection.before_running(self.jobs)
        whole = not {"all", "report"}.isdisjoint(command.targets)
        self.not_run = self.experiment.not_run(config.evaluations if whole and self.jobs else command.targets)

    def files(self, name: str) -> list[Path]:
        if name in ("all", *STAGES, *self.experiment.evaluations):
            return self.experiment.target(name)
        if step := self.graph.steps.get(name):
            return step.outputs(self.layout)
        if name.isidentifier():  # a rule with wildcards, which names no file
            return []
        path = Path(name)
        return self.graph.outputs_at(path) or self.graph.outputs_at(Path(os.path.relpath(path))) or [path]

    def _is_forced(self, step: Step, command: Command) -> bool:
        files = (path for name in command.forced if not name.isidentifier() for path in self.files(name))
        return (
            command.force_all or step.rule() in command.forced or any(self.graph.makers.get(p) is step for p in files)
        )

    def _add_missing(self, wanted: list[Path]) -> None:
        """A file that is gone is made again only if a target, or a job that runs, needs it."""
        while True:
            needed, missing = set(wanted), []
            for step in reversed(self.involved):
                current = not self.ledger.reasons(step)
                if is_missing := current and any(
                    p in needed and self.ledger.is_gone(p) for p in step.outputs(self.layout)
                ):
                    missing.append(step)
                if is_missing or not current:
                    needed.update(step.inputs(self.layout))
            if not missing:
                return
            for step in missing:
                self.ledger.remake(step)

    def _narrow_bundles(self, wanted: set[Path]) -> None:
        """A bundle that no step here reads from makes only the files that were asked for."""
        read = {id(source) for step in self.involved for source in self.graph.sources(step)}
        for name, step in list(self.jobs.items()):
            if isinstance(step, Bundle) and id(step) not in read and not wanted.issuperset(step.outputs(self.layout)):
                pieces, code = step.pieces_for(wanted, self.layout), code_fingerprint(*step.code())
                self.pieces[name] = [piece.job_name for piece in pieces]
                settled = name not in self.ledger.forced and not self.before_job(step)
                if settled and all(is_made(piece, self.layout, code) for piece in pieces):
                    del self.jobs[name]

    def causes(self) -> list[str]:
        """Why results that are there will be made again. Tables and figures follow them, and are not listed."""
        unremarkable = {Reason.NEW, Reason.UPSTREAM, Reason.FORCED}
        causes = []
        for name, step in self.jobs.items():
            if name in self.ledger.lineages and not step.is_shown:
                own = self.ledger.reasons(step) - unremarkable
                causes += [reason.value.format(name) for reason in Reason if reason in own][:1]
        return causes

    def before_target(self, name: str) -> list[str]:
        return self.last_of(step for step in self.graph.behind(self.files(name)) if step.job_name in self.jobs)

    def last_of(self, steps: Iterable[Step]) -> list[str]:
        """Those for which no other waits."""
        waits = {step.job_name: self.before_job(step) for step in steps}
        return sorted(waits.keys() - {name for own in waits.values() for name in own})

    def before_job(self, step: Step) -> list[str]:
        return [name for source in self.graph.sources(step) if (name := source.job_name) in self.jobs]
