"""A whole experiment: its config with every evaluation's section, all its steps, and what each target asks for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import create_model

from interlingua.config import Config, merge, validate
from interlingua.corpus.back_translation import back_translation_steps
from interlingua.corpus.steps import corpus_steps
from interlingua.errors import UserError
from interlingua.evaluations import evaluation_types
from interlingua.evaluations.base import Evaluation
from interlingua.evaluations.shared_steps import shared_steps
from interlingua.layout import RELATIVE
from interlingua.model.folder import model_files
from interlingua.report.assembly import Contents, report_steps
from interlingua.report.items import Selection
from interlingua.report.steps import Figure, Table
from interlingua.text.steps import text_steps
from interlingua.text.tagging_steps import TrainTagger, tagging_steps
from interlingua.training.steps import training_steps
from interlingua.workflow.graph import Graph
from interlingua.workflow.overlays import check_files
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step

STAGES = ("download", "corpus", "arrays", "tags", "models", "figures", "report")


@cache
def config_type() -> type[Config]:
    sections: dict[str, Any] = {name: own.section for name, own in evaluation_types().items() if own.section}
    return create_model("Config", __base__=Config, **sections)


def _evaluation_of(name: str) -> str:
    return "own" if name.endswith(".py") else name


def parse_config(values: Mapping[str, Any]) -> Config:
    # A section whose keys all have defaults need not be written anywhere.
    empty: dict[str, Any] = {name: {} for name, own in evaluation_types().items() if own.section}
    config = validate(config_type(), {**empty, **values})
    if unknown := [name for name in config.evaluations if _evaluation_of(name) not in evaluation_types()]:
        raise UserError(f"evaluations: '{unknown[0]}' is none of {', '.join(evaluation_types())}, and no .py file")
    return config


def load_config(*files: Path, **overrides: Any) -> Config:
    check_files(files)
    values: dict[str, Any] = {}
    for file in files:
        values = merge(values, yaml.safe_load(file.read_bytes()))
    return parse_config(merge(values, overrides))


def with_applications(config: Config, targets: Collection[str]) -> Config:
    """An application joins the evaluations when it is a target, or has scores on disk."""
    root = Plan(config).layout.root
    joining = [
        name
        for name, own in evaluation_types().items()
        if own.is_application and (name in targets or any(root.glob(f"scores/*/seed*/{name}.json")))
    ]
    return config.model_copy(update={"evaluations": list(dict.fromkeys([*config.evaluations, *joining]))})


def _evaluations(plan: Plan) -> dict[str, Evaluation[Any]]:
    return {name: own(plan, getattr(plan.config, name, None)) for name, own in evaluation_types().items()}


def _steps(plan: Plan, evaluations: Mapping[str, Evaluation[Any]]) -> Iterator[Step]:
    for declare in (corpus_steps, text_steps, tagging_steps, training_steps, back_translation_steps, shared_steps):
        yield from declare(plan)
    for evaluation in evaluations.values():
        yield from evaluation.steps
        yield from evaluation.further_steps()


class Experiment:
    """It has the steps of every evaluation, asked for or not, and of `further_seeds`: any file can be a target."""

    def __init__(self, config: Config, root: Path | None = None, further_seeds: Collection[int] = ()) -> None:
        self.config, self.plan = config, Plan(config, root)
        self.layout = self.plan.layout
        self.evaluations = _evaluations(self.plan)
        listed = set(map(_evaluation_of, config.evaluations))
        self.asked = [own for name, own in self.evaluations.items() if name in listed and own.steps]
        steps = list(_steps(self.plan, self.evaluations))
        if further := [seed for seed in further_seeds if seed not in config.seeds]:
            wider = Plan(config.model_copy(update={"seeds": [*config.seeds, *further]}), root)
            steps = list(_steps(wider, _evaluations(wider)))
        self.graph = Graph(steps, self.layout)
        self._report = report_steps(self.plan, self._contents(), self._tagger_scores())
        self.graph.add(self._report)

    def not_run(self, names: Iterable[str]) -> list[str]:
        """Why those of these evaluations that have nothing to measure do not run."""
        found = ((name, self.evaluations[name].why_not()) for name in names if name in self.evaluations)
        return [f"{name} does not run: {why}." for name, why in found if why]

    def _contents(self) -> Contents:
        scores: dict[str, dict[str, None]] = {variant: {} for variant in (*self.config.variants, *self.plan.references)}
        for evaluation in self.asked:
            for step in evaluation.score_steps:
                scores[step.variant][step.score] = None
        shared = [path for own in self.asked for path in own.shared_scores()]
        return Contents(
            Selection(seeds=self.config.seeds, scores={key: list(own) for key, own in scores.items()}, shared=shared),
            tables=[item for own in self.asked for item in own.tables()],
            figures=[item for own in self.asked for item in own.figures()],
            measures=[measure for own in self.asked for measure in own.measures()],
            links={title: path for own in self.asked for title, path in own.pages().items()},
            facts={
                **{name: fact for own in self.asked for name, fact in own.facts().items()},
                "Raw files": ", ".join(map(str, self.graph.raw_inputs(self.graph.behind(self._measured)))),
            },
            not_run=self.not_run(self.config.evaluations),
            other_jobs=[step.job_name for own in self.asked for step in own.steps if step.is_shown],
        )

    def _tagger_scores(self) -> list[Path]:
        used = self.graph.behind(self._measured)
        return sorted(RELATIVE.tagger_score(step.lang) for step in used if isinstance(step, TrainTagger))

    @property
    def _measured(self) -> list[Path]:
        return [*self.target("models"), *(path for own in self.asked for path in own.results(self.layout))]

    def _made_by(self, kind: type[Step]) -> list[Path]:
        return [path for step in self._report if isinstance(step, kind) for path in step.outputs(self.layout)]

    def target(self, name: str) -> list[Path]:
        """The files behind `all`, a stage or an evaluation."""
        plan, layout = self.plan, self.layout
        match name:
            case "all":
                return [*self.target("report"), *self._made_by(Figure), *self._measured]
            case "download":
                return self.graph.raw_inputs(self.graph.behind(self.target("all")))
            case "corpus":
                return [layout.pairs]
            case "arrays" | "tags":
                layouts = (layout.using(plan.vocabulary_of(variant)) for variant in plan.variants)
                return [
                    own.array(lang, "ids" if name == "arrays" else name) for own in layouts for lang in plan.languages
                ]
            case "models":
                return [path for model in plan.models for path in model_files(layout.model(*model))]
            case "figures":
                return self._made_by(Figure)
            case "report":
                pages = (layout.root / path for own in self.asked for path in own.pages().values())
                return [layout.report, *pages, layout.metrics, *self._made_by(Table)]
        evaluation = self.evaluations[name]
        if not evaluation.is_application:
            return evaluation.results(layout)
        if not evaluation.steps:
            raise UserError(f"{name}: nothing to run; the config's `{name}` section needs {evaluation.needs}")
        return [*evaluation.results(layout), layout.report, layout.metrics, *self._made_by(Table)]
