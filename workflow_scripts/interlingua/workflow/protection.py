"""No stored training is done again unless the user changed what it is made from, or says so.

New code or other test sets would also give another model. Then `on_code_change` decides: `ask` stops the run,
`keep` lets the trainings and their prepared data stand, and `retrain` gives them up.
"""

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from interlingua.errors import UserError
from interlingua.training.steps import Training
from interlingua.training.stored import WAYS_ON, Answers, Stored
from interlingua.workflow.code import code_fingerprint
from interlingua.workflow.ledger import PENDING, Ledger, Reason
from interlingua.workflow.lineage import agree, file_key
from interlingua.workflow.rehearsal import Rehearsal, tests_changed
from interlingua.workflow.step import Step


def origin(training: Training, ledger: Ledger) -> dict[str, Any]:
    """All that the user chose for a training: its settings, its corpora's content, and their preparation.

    A raw file that has yet to be downloaded has None for its digest.
    """
    steps: dict[str, Any] = {}
    raw: dict[str, str | None] = {}
    pending = training.origin_inputs(ledger.layout)
    while pending:
        if not (step := ledger.graph.producer(path := pending.pop())):
            raw[file_key(path, ledger.layout)] = None if (found := ledger.expected(path)) == PENDING else found
        elif step.job_name not in steps:
            steps[step.job_name] = step.origin_settings()
            pending += step.origin_inputs(ledger.layout)
    return {"course": training.course(), "steps": steps, "raw": raw}


def stored_for(training: Training, ledger: Ledger) -> list[Stored]:
    """Those on disk that the user asked for in the same way, whatever code and test sets they had."""
    if not (stored := [one for one in training.stored(ledger.layout) if training.has_settings_of(one)]):
        return []
    wanted = origin(training, ledger)
    wanted["raw"] = {key: found for key, found in wanted["raw"].items() if found}
    known = {one.name for one in stored if one.comes_from(wanted) is not None}
    # A model of release 0.1 does not name its origin, but its state does once a later release has taken it up.
    return [one for one in stored if one.comes_from(wanted) or one.name not in known]


class Doubt(NamedTuple):
    training: Training
    stored: list[Stored]
    causes: list[str]
    steps: list[Step]  # the training and all before it


class Protection:
    """It changes the ledger and `answers` in memory only."""

    def __init__(self, ledger: Ledger, policy: str) -> None:
        self.ledger, self.layout, self.policy = ledger, ledger.layout, policy
        self.answers = Answers.read(self.layout)
        self._obstacle: UserError | None = None
        trainings = [step for step in ledger.graph.steps.values() if isinstance(step, Training)]
        from_tests = self._rehearse(trainings)
        self.doubts = [doubt for training in trainings if (doubt := self._doubt(training, from_tests))]
        if policy == "keep" and not self._obstacle:
            for doubt in self.doubts:
                self._keep(doubt)

    def before_running(self, jobs: Collection[str]) -> None:
        """Raises unless these jobs may run."""
        doubts = [doubt for doubt in self.doubts if any(step.job_name in jobs for step in doubt.steps)]
        if self.policy == "retrain":
            self.answers.given_up += sorted({one.name for doubt in doubts for one in doubt.stored})
        elif doubts and self._obstacle:
            raise self._obstacle
        elif doubts and self.policy == "ask":
            names = ", ".join(doubt.training.job_name for doubt in doubts)
            causes = dict.fromkeys(cause for doubt in doubts for cause in doubt.causes)
            raise UserError(
                f"this run would repeat trainings that are stored in {self.layout.root} ({names}), because\n"
                + "".join(f"- {cause}\n" for cause in causes)
                + f"Nothing was started. Run once with\n{WAYS_ON}"
            )

    def _rehearse(self, trainings: list[Training]) -> dict[str, str]:
        """For each job whose result other test sets would change, how."""
        ledger = self.ledger
        with tempfile.TemporaryDirectory() as scratch:
            rehearsal = Rehearsal(ledger, Path(scratch))
            if not any(tests_changed(step, ledger) for step in (rehearsal.sets, rehearsal.clean, *trainings)):
                return {}
            try:
                rehearsal.draw_sets()
                causes = {rehearsal.clean.job_name: rehearsal.change_to_corpus()}
            except UserError as error:
                self._obstacle = error
                return {rehearsal.clean.job_name: str(error)}
            for training in (own for own in trainings if tests_changed(own, ledger)):
                before = ledger.lineages[training.job_name].settings
                causes[training.job_name] = training.cause_in_tests(before, self.layout, rehearsal.drawn)
        return {name: cause for name, cause in causes.items() if cause}

    def _doubt(self, training: Training, from_tests: dict[str, str]) -> Doubt | None:
        if not self.ledger.reasons(training):
            return None
        stored = stored_for(training, self.ledger)
        if not (stored := [one for one in stored if one.has_begun and one.name not in self.answers.given_up]):
            return None
        steps = [step for step in self.ledger.graph.behind(training.outputs(self.layout)) if not step.provides]
        causes = [from_tests[step.job_name] for step in steps if step.job_name in from_tests]
        if not any(self.answers.accept(one, code_fingerprint(*training.code())) for one in stored):
            causes.append("the model's or the trainer's code has changed")
        causes += self._in_preparation(steps)
        return Doubt(training, stored, causes, steps) if causes else None

    def _in_preparation(self, steps: list[Step]) -> Iterator[str]:
        found: dict[str, str] = {}
        for step in steps:
            lineage, reasons = self.ledger.lineages.get(step.job_name), self.ledger.reasons(step)
            if lineage and not step.is_training and agree(lineage.settings, step.origin_settings()):
                if Reason.CODE in reasons:
                    found.setdefault("the code that prepares their data has changed", step.rule())
                elif lineage.kept and Reason.FORCED in reasons:
                    found.setdefault("data that was kept as it had been prepared would be made anew", step.rule())
        return (f"{cause}, first in `{rule}`" for cause, rule in found.items())

    def _keep(self, doubt: Doubt) -> None:
        code = code_fingerprint(*doubt.training.code())
        codes = {*self.answers.kept.get(code, ()), *(one.code for one in doubt.stored)}
        self.answers.kept[code] = sorted(codes - {code})
        for step in doubt.steps:
            reasons = self.ledger.reasons(step)
            redrawn = step.rule() == "make_sets" and tests_changed(step, self.ledger)
            if reasons and Reason.EDITED not in reasons and not redrawn and self.ledger.has_same_origin(step):
                self.ledger.accept(step, kept=True)
