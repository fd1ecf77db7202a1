"""The slides' semantic textual similarity: cosines of sentence vectors against people's scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt, StringConstraints

from interlingua.config import (
    Lang,
    Name,
    Section,
)
from interlingua.config.references import HUB_NAME
from interlingua.evaluations.base import Evaluation, ScoreStep, UnseenStep
from interlingua.evaluations.shared_steps import FetchEncoder, read_texts
from interlingua.evaluations.sts import tables
from interlingua.files import read_json, write_json
from interlingua.job import Job
from interlingua.layout import RELATIVE, VALID, Layout
from interlingua.report.items import FigureItem, TableItem
from interlingua.scores import Scores, write_scores
from interlingua.subjects.outside import Outside, check_extra, download_folder
from interlingua.workflow.step import Step


class Track(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]
    """What stands for `{track}` in the files' names."""
    columns: tuple[Lang, Lang]
    """The languages of its two columns. A track's name does not give their order."""
    scored: PositiveInt | None = None
    """Uses only the first so many pairs, where the others have no score."""


class StsSettings(Section):
    name: Name
    """The data's name in tables."""
    inputs: Annotated[str, StringConstraints(pattern=r"\{track\}")]
    """The files of sentence pairs, with `{track}` in their name."""
    gold: Annotated[str, StringConstraints(pattern=r"\{track\}")]
    """The files of human similarity scores, likewise."""
    tracks: list[Track]
    """The tracks, as a list. Those in languages that are not trained are left out."""
    encoders: list[Annotated[str, StringConstraints(pattern=HUB_NAME)]]
    """Hugging Face encoders to score on STS alone. `references` puts them in every evaluation."""

    def files(self, track: Track) -> list[Path]:
        return [Path(pattern.replace("{track}", track.name)) for pattern in (self.inputs, self.gold)]


def pairs_file(layout: Layout) -> Path:
    return layout.root / "corpus" / "sts.json"


def encoder_score(layout: Layout, name: str) -> Path:
    return layout.root / "scores" / "encoders" / f"{name}.json"


class StsPairs(UnseenStep):
    settings: StsSettings

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *(path for own in self.settings.tracks for path in self.settings.files(own))]

    def outputs(self, layout: Layout) -> list[Path]:
        return [pairs_file(layout)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.sts.pairs import unseen_pairs

        write_json(pairs_file(layout), unseen_pairs(self.settings, self.seen(layout)))


class ScoreSts(ScoreStep):
    part: str  # of the validation set, which the maps show
    languages: list[str]

    def test_data(self, layout: Layout) -> list[Path]:
        return [pairs_file(layout), *(layout.references(self.part, lang) for lang in self.languages)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.sts.measure import score_sts
        from interlingua.evaluations.sts.pairs import correlations

        if self.reference:
            return Scores(list(correlations(read_json(pairs_file(layout)), self.subject(layout, job).embed)), {})
        mapped = read_texts(layout, self.part, self.languages)
        return score_sts(self.subject(layout, job), read_json(pairs_file(layout)), mapped)


class ScoreEncoder(Step):
    wildcards = "{label}"

    encoder: str

    @property
    def label(self) -> str:
        return self.encoder.replace("/", "+")

    def check(self, job: Job) -> None:
        check_extra()

    def inputs(self, layout: Layout) -> list[Path]:
        return [download_folder(self.encoder), pairs_file(layout)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [encoder_score(layout, self.encoder)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.sts.pairs import correlations
        from interlingua.subjects.huggingface import HuggingFaceEncoder

        subject = HuggingFaceEncoder(
            Outside(folder=download_folder(self.encoder), kind="encoder", text="reversible"), job.device()
        )
        rows = correlations(read_json(pairs_file(layout)), subject.embed, self.encoder)
        write_scores(encoder_score(layout, self.encoder), Scores(list(rows), {}))


class Sts(Evaluation[StsSettings]):
    position = 80
    section = StsSettings
    is_application = True
    needs = "a track in trained languages"

    def declare_steps(self) -> Iterator[Step]:
        if tracks := [track for track in self.settings.tracks if self.plan.encodes(track.columns)]:
            yield StsPairs(
                settings=self.settings.model_copy(update={"tracks": tracks, "encoders": []}),
                languages=sorted({self.plan.own(lang) for track in tracks for lang in track.columns}),
                base_model=self.plan.base_model,
            )
            part, languages = next(iter(self.plan.encoded(VALID).items()))
            yield from (
                ScoreSts(**model, part=part, languages=languages)
                for model in self.encoders(lang for track in tracks for lang in track.columns)
            )
            yield from (step(encoder=name) for name in self.settings.encoders for step in (FetchEncoder, ScoreEncoder))

    def shared_scores(self) -> list[Path]:
        return [encoder_score(RELATIVE, name) for name in self.settings.encoders if self.steps]

    def _shown(self, variants: list[str], with_encoders: bool = False) -> dict[str, Any]:
        encoders = dict(shared=self.shared_scores(), subjects=self.settings.encoders) if with_encoders else {}
        return dict(section="Similarity", variants=variants, scores=["sts"], **encoders)

    def tables(self) -> Iterator[TableItem]:
        variants, every = self.plan.config.variants, self._shown(self.having("sts"), True)
        yield TableItem(name="sts", make=tables.correlations, with_published=tables.with_slide, **every)
        yield TableItem(name="sts_snapshots", make=tables.through_training, folded=True, **self._shown(variants))

    def figures(self) -> Iterator[FigureItem]:
        variants, caption = self.plan.config.variants, "Sentence similarity through training"
        yield FigureItem(name="sts_curve", make=tables.curve, caption=caption, **self._shown(variants, True))
        for variant in variants:
            caption = f"The same sentences through the training of {variant} (t-SNE)"
            yield FigureItem(
                name=f"sts_maps_{variant}", make=tables.snapshot_maps, caption=caption, **self._shown([variant])
            )


EVALUATION = Sts
