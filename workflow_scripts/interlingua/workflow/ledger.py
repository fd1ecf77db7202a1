"""Which results are current: those whose inputs' content, settings and code are as their lineage says."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from functools import cached_property
from pathlib import Path

from interlingua.workflow.code import code_fingerprint
from interlingua.workflow.digests import digest
from interlingua.workflow.graph import Graph
from interlingua.workflow.lineage import NOT_WRITTEN, Lineage, agree, file_key, file_of, read_lineage, write_lineage
from interlingua.workflow.step import Step

PENDING = "pending"  # in place of the digest of a file that is about to be made


class Reason(Enum):
    NEW = "{} has not run yet"
    SETTINGS = "the settings of {} have changed"
    INPUTS = "a file that {} reads has changed"
    CODE = "the code of {} has changed"
    EDITED = "the result of {} was changed by hand"
    FORCED = "{} was asked for again"
    MISSING = "the result of {} is missing"
    UPSTREAM = "a step before {} is out of date"


class Ledger:
    """A result that is merely absent, as on a laptop that has only the scores, makes no other one stale."""

    def __init__(self, graph: Graph, forced: Iterable[str] = ()) -> None:
        self.graph, self.layout, self.forced = graph, graph.layout, set(forced)
        self.lineages = {
            name: lineage for name in graph.steps if (lineage := read_lineage(self.layout, name)) is not None
        }
        self._remade: set[str] = set()
        self._foreseen: dict[Path, str] = {}
        self._amended: set[str] = set()
        self._reasons: dict[str, set[Reason]] = {}
        self._digests: dict[Path, str | None] = {}

    def reasons(self, step: Step) -> set[Reason]:
        """Why a step has to run; none if its result is current."""
        if (name := step.job_name) not in self._reasons:
            self._reasons[name] = self._judge(step, name)
        return self._reasons[name]

    def _judge(self, step: Step, name: str) -> set[Reason]:
        missing = {Reason.MISSING} if name in self._remade else set()
        if step.provides:
            return missing
        if not (lineage := self.lineages.get(name)):
            return {Reason.NEW}
        inputs = {file_key(path, self.layout): self.expected(path) for path in step.inputs(self.layout)}
        outputs = {file_key(path, self.layout): self.on_disk(path) for path in step.outputs(self.layout)}
        changed = any(found not in (None, PENDING, lineage.inputs.get(key)) for key, found in inputs.items())
        # A pattern finds no files on a machine that lacks their whole folder.
        dropped = any(file_of(key, self.layout).parent.exists() for key in lineage.inputs.keys() - inputs.keys())
        found = {
            Reason.SETTINGS: lineage.settings != step.dump() or lineage.outputs.keys() != outputs.keys(),
            Reason.INPUTS: changed or dropped,
            Reason.CODE: lineage.code != code_fingerprint(*step.code()),
            Reason.EDITED: any(outputs.get(key) not in (None, made) for key, made in lineage.outputs.items()),
            Reason.FORCED: name in self.forced,
            Reason.UPSTREAM: PENDING in inputs.values(),
        }
        return missing | {reason for reason, holds in found.items() if holds}

    def first_cause(self, step: Step) -> str:
        """The earliest reason behind a step that is out of date."""
        for earlier in self.graph.behind(step.outputs(self.layout)):
            if own := [reason for reason in Reason if reason in self.reasons(earlier) - {Reason.UPSTREAM}]:
                return own[0].value.format(earlier.job_name)
        return Reason.UPSTREAM.value.format(step.job_name)

    def expected(self, path: Path) -> str | None:
        """A file's digest once all that is out of date has run.

        None for raw data that nothing here has seen, and for an optional file that was not written.
        """
        key = file_key(path, self.layout)
        if producer := self.graph.producer(path):
            if self.reasons(producer):
                return self._foreseen.get(path, PENDING)
            made = self.lineages[producer.job_name].outputs[key]
            return None if made == NOT_WRITTEN else made
        if found := self.on_disk(path):
            return found
        provider = self.graph.makers.get(path)
        return PENDING if provider and self.reasons(provider) else self._last_read.get(key)

    def is_gone(self, path: Path) -> bool:
        """Of an output of a current step."""
        return not path.exists() and (not self.graph.producer(path) or self.expected(path) is not None)

    def on_disk(self, path: Path) -> str | None:
        if path not in self._digests:
            self._digests[path] = digest(path, self.layout) if path.exists() else None
        return self._digests[path]

    @cached_property
    def _last_read(self) -> dict[str, str]:
        oldest_first = sorted(self.lineages.values(), key=lambda lineage: lineage.written)
        return {key: found for lineage in oldest_first for key, found in lineage.inputs.items()}

    def has_same_origin(self, step: Step) -> bool:
        """Whether a result differs from what the config asks for at most in its code and its test sets."""
        lineage = self.lineages.get(step.job_name)
        if not lineage or not agree(lineage.settings, step.origin_settings()):
            return False
        recorded = ((path, lineage.inputs.get(file_key(path, self.layout))) for path in step.origin_inputs(self.layout))
        return all(self.expected(path) in (None, read) for path, read in recorded)

    def remake(self, step: Step) -> None:
        self._remade.add(step.job_name)
        self._reasons.clear()

    def foresee(self, outputs: dict[Path, str]) -> None:
        """What a step that has to run is going to write, so that results which stay the same stay current."""
        self._foreseen |= outputs
        self._reasons.clear()

    def enter(self, step: Step, lineage: Lineage) -> None:
        """It is on disk only after `save`."""
        self.lineages[step.job_name] = lineage
        self._amended.add(step.job_name)
        self._reasons.clear()

    def accept(self, step: Step, kept: bool) -> None:
        """Let a stored result stand for what today's settings, inputs and code would make."""
        inputs = {file_key(path, self.layout): self.expected(path) for path in step.inputs(self.layout)}
        self.forced.discard(step.job_name)
        today = replace(
            self.lineages[step.job_name],
            settings=step.dump(),
            code=code_fingerprint(*step.code()),
            inputs={key: found for key, found in inputs.items() if found},
            kept=kept,
        )
        self.enter(step, today)

    def save(self) -> None:
        for name in self._amended:
            write_lineage(self.layout, name, self.lineages[name])
        self._amended.clear()
