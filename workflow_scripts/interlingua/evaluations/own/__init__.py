"""A user's own evaluations: Python files that `evaluations` names."""

from collections.abc import Iterator
from pathlib import Path

from interlingua.errors import UserError
from interlingua.evaluations.base import Evaluation, ScoreStep
from interlingua.evaluations.own import tables
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import Layout, file_name
from interlingua.report.items import Measure, TableItem
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScoreOwn(ScoreStep):
    """Its file counts as test data, so that it runs again after an edit and two versions are never compared."""

    wildcards = "{variant}.seed{seed}.{dataset}.{task}"
    scores_directions = True

    file: Path
    dataset: str
    parts: dict[str, list[str]]

    @property
    def task(self) -> str:
        return file_name(self.file.stem)

    @property
    def score(self) -> str:
        return f"own.{self.task}.{self.dataset}"

    def test_data(self, layout: Layout) -> list[Path]:
        return [self.file, *(layout.references(part, lang) for part, own in self.parts.items() for lang in own)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.own.measure import OwnEvaluation

        evaluation, subject = OwnEvaluation(self.file, self.task), self.subject(layout, job)
        known = (self.readable(own) if self.is_ours else own for own in self.parts.values())
        texts = (read_texts(layout, part, own) for part, own in zip(self.parts, known, strict=True) if own)
        return joined(evaluation.score(subject, self.variant, self.dataset, own) for own in texts)


class Own(Evaluation[None]):
    position = 75
    needs = "a .py file among `evaluations`"

    def declare_steps(self) -> Iterator[Step]:
        from interlingua.evaluations import TASKS

        files, taken = [Path(own) for own in self.plan.config.evaluations if own.endswith(".py")], set(TASKS)
        for file in files:
            if (task := file_name(file.stem)) in taken:
                raise UserError(f"evaluations: there is a task '{task}' already; rename {file}")
            taken.add(task)
            for test in filter(self.plan.encoded, self.plan.tests):
                for model in (*self.models, *self.references(lambda _: True)):
                    yield ScoreOwn(**model, file=file, dataset=test, parts=self.plan.encoded(test))

    @property
    def _kinds(self) -> list[ScoreOwn]:
        return list({step.score: step for step in self.steps if isinstance(step, ScoreOwn)}.values())

    def tables(self) -> Iterator[TableItem]:
        for step in self._kinds:
            yield TableItem(
                name=f"own_{step.task}_{step.dataset}",
                make=tables.every_score,
                section="Your evaluations",
                variants=self.having(step.score),
                scores=[step.score],
                dataset=step.dataset,
                subjects=[step.task],
            )

    def measures(self) -> Iterator[Measure]:
        for step in self._kinds:
            yield Measure(label=f"{step.task}, {step.dataset}", score=step.score, metric=None)


EVALUATION = Own
