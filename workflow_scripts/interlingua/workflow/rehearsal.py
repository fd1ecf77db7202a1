"""What changed test sets would do to the training data, found out in a scratch folder before any job starts."""

import logging
from contextlib import suppress
from pathlib import Path

from interlingua.corpus.steps import Clean, MakeSets
from interlingua.errors import UserError
from interlingua.files import read_lines, sha256
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.workflow.ledger import Ledger, Reason
from interlingua.workflow.lineage import agree, file_key
from interlingua.workflow.step import Step

WAY_AROUND = (
    "To score that set with the models as they are, give it `remove_from_training: false`. "
    "Its lines that they have seen are then left out of the scores, and counted."
)


def tests_changed(step: Step, ledger: Ledger) -> bool:
    """Whether they, and nothing else that the user sets, differ from when the step last ran."""
    if not ledger.has_same_origin(step):
        return False
    settings, today = ledger.lineages[step.job_name].settings, step.dump()
    same_names = not isinstance(step, Clean) or settings["tests"] == today["tests"]
    return Reason.INPUTS in ledger.reasons(step) or not (same_names and agree(settings, today))


def _place(sentence: str, row: int, path: Path) -> str:
    with suppress(UserError, ValueError):
        return f"line {list(read_lines(path)).index(sentence) + 1} of {path}"
    return f"sentence {row + 1} of {path}"


class Rehearsal:
    def __init__(self, ledger: Ledger, scratch: Path) -> None:
        self.ledger, self.layout, self.drawn = ledger, ledger.layout, Layout(scratch)
        steps = ledger.graph.steps.values()
        (self.sets,) = (step for step in steps if isinstance(step, MakeSets))
        (self.clean,) = (step for step in steps if isinstance(step, Clean))

    def draw_sets(self) -> None:
        """Afterwards `drawn` has the sets that the run is going to use."""
        if tests_changed(self.sets, self.ledger):
            self.ledger.foresee(self._run(self.sets))
            return
        for path, link in zip(self.sets.outputs(self.layout), self.sets.outputs(self.drawn), strict=True):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path.absolute())

    def change_to_corpus(self) -> str | None:
        """How the clean corpus would differ. If it would not, it is current."""
        if not tests_changed(self.clean, self.ledger):
            return None
        lineage = self.ledger.lineages[self.clean.job_name]
        if line := self._first_line_in_training():
            return line
        if not lineage.kept:
            made = {file_key(path, self.layout): found for path, found in self._run(self.clean).items()}
            if made != lineage.outputs:
                return "the test sets or the reserved rows no longer keep the same sentences out of the training corpus"
        same_code = Reason.CODE not in self.ledger.reasons(self.clean)
        if same_code or not lineage.kept:
            self.ledger.accept(self.clean, lineage.kept)
        return None

    def _run(self, step: Step) -> dict[Path, str]:
        if absent := [path for path in step.inputs(self.drawn) if not path.exists()]:
            raise UserError(
                f"the test sets have changed, and {absent[0]} is needed to tell whether that changes the training "
                "data. Put it there, or run the target `download`"
            )
        logging.disable(logging.WARNING)
        try:
            step.run(self.drawn, Job())
        finally:
            logging.disable(logging.NOTSET)
        return dict(zip(step.outputs(self.layout), map(sha256, step.outputs(self.drawn)), strict=True))

    def _first_line_in_training(self) -> str | None:
        from interlingua.corpus.seen import seen_in_corpus

        layout, before = self.layout, self.ledger.lineages[self.clean.job_name].inputs
        if not all(path.exists() for path in self.clean.outputs(layout)):
            return None
        for lang in self.clean.languages:
            new = [
                test
                for test in self.sets.tests
                if lang in self.clean.tests.get(test.name, ())
                and self.ledger.expected(own := layout.references(test.name, lang)) != before.get(file_key(own, layout))
            ]
            seen = seen_in_corpus(layout, [lang] if new else [])
            for test in new:
                lines = list(read_lines(self.drawn.references(test.name, lang)))
                if (found := seen.trained_on(lines, lang)).any():
                    number = int(found.argmax())
                    where = (
                        _place(lines[number], number, test.files[lang][0])
                        if test.files
                        else f"held-out row {number + 1}"
                    )
                    return (
                        f"the test set '{test.name}' shares {found.sum():,} of its '{lang}' sentences with the "
                        f"training corpus, first {where}:\n    {lines[number]}" + f"\n  {WAY_AROUND}" * bool(test.files)
                    )
        return None
