"""Thesis section 10.3: tokens, truecasing and subwords."""

from collections.abc import Iterator
from pathlib import Path

from interlingua.job import Job
from interlingua.layout import JOINT, OWN, Layout
from interlingua.model.folder import model_files
from interlingua.model.sharing import sharing_a_vocabulary
from interlingua.text import TextPipeline
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


class Tokenize(Step):
    wildcards = "{lang}"

    lang: str
    text: TextPipeline

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.sentences(self.lang)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.tokens(self.lang)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.tokenize import tokenize

        tokenize(layout, job, self.lang, self.text)


class Vocabulary(Step):
    wildcards = "{lang}"

    lang: str
    text: TextPipeline
    size: int
    exact: bool  # or else `size` is fitted to the corpus and its script
    base_model: Path | None

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.tokens(self.lang), layout.pairs, *(model_files(self.base_model) if self.base_model else [])]

    def outputs(self, layout: Layout) -> list[Path]:
        return _text_models(layout.using(OWN), self.lang)

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.vocabulary import vocabulary

        vocabulary(layout, self.lang, self.text, self.size, self.exact, self.base_model)


class JointVocabulary(Step):
    languages: list[str]
    text: TextPipeline
    size: int
    exact: bool  # or else `size` is fitted to the corpus and its script

    @property
    def name(self) -> str:
        return JOINT

    def inputs(self, layout: Layout) -> list[Path]:
        return [*map(layout.tokens, self.languages), layout.pairs]

    def outputs(self, layout: Layout) -> list[Path]:
        return [path for lang in self.languages for path in _text_models(layout.using(self.name), lang)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.vocabulary import joint_vocabulary

        joint_vocabulary(layout.using(self.name), self.languages, self.text, self.size, self.exact, self.name != JOINT)


class GroupVocabulary(JointVocabulary):
    wildcards = "{vocabulary}.{group}"

    vocabulary: str
    group: str  # its name, or that of a language which is in none

    @property
    def name(self) -> str:
        return self.vocabulary


class Binarize(Step):
    wildcards = "{vocabulary}.{lang}"

    vocabulary: str
    lang: str

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.tokens(self.lang), *_text_models(layout.using(self.vocabulary), self.lang)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.using(self.vocabulary).array(self.lang, name) for name in ("ids", "offsets")]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.arrays import binarize

        binarize(layout, self.lang, self.vocabulary)


def _text_models(layout: Layout, lang: str) -> list[Path]:
    return [layout.truecaser(lang), layout.subwords(lang)]


def text_steps(plan: Plan) -> Iterator[Step]:
    config, text = plan.config, plan.text
    yield JointVocabulary(languages=plan.languages, text=text, size=config.joint_vocabulary, exact=text == "moses")
    for lang in plan.languages:
        yield Tokenize(lang=lang, text=text)
        size, exact = config.vocabulary_sizes.get(lang, config.vocabulary), lang in config.vocabulary_sizes
        yield Vocabulary(lang=lang, text=text, size=size, exact=exact or text == "moses", base_model=plan.base_model)
        yield from (Binarize(vocabulary=vocabulary, lang=lang) for vocabulary in plan.vocabularies)
    grouped = {own.model.vocabulary: own.model for own in plan.variants.values()}
    for vocabulary in (name for name in plan.vocabularies if name not in (OWN, JOINT)):
        for group, languages in sharing_a_vocabulary(grouped[vocabulary], plan.languages).items():
            usual = round(config.vocabulary * len(languages) ** 0.5)  # relatives have many subwords in common
            size = max(config.vocabulary_sizes.get(lang, usual) for lang in languages)
            yield GroupVocabulary(
                vocabulary=vocabulary, group=group, languages=languages, text=text, size=size, exact=text == "moses"
            )
