"""What a config implies: the languages, directions, datasets and models of its experiment."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import permutations, product
from pathlib import Path

from interlingua.config import Config, Corpus, Direction, Treebank, find_language, languages_of, pairs_of, primary
from interlingua.config.data import mtdata_files
from interlingua.corpus import synthetic
from interlingua.errors import UserError
from interlingua.layout import VALID, Layout
from interlingua.model.folder import ModelFolder
from interlingua.text import TextPipeline
from interlingua.workflow.parts import parts_of


class Plan:
    def __init__(self, config: Config, root: Path | None = None) -> None:
        self.config = config
        self.layout = Layout(root or Path("results", config.experiment))
        self.variants = {name: config.variant(name) for name in config.variants}
        self.models = list(product(config.variants, config.seeds))
        self.base_model = Path(config.base_model) if config.base_model else None
        self.corpora = [corpus for corpus in config.corpora if set(corpus.languages) <= set(config.languages)]
        self.pivot = config.pivot if config.pivot in config.languages else config.languages[0]
        self._given = {frozenset(corpus.languages) for corpus in self.corpora}
        every = (Direction.of(*ends) for ends in permutations(config.languages, 2))
        self.directions = config.directions or [own for own in every if self._has_text(own.languages)]
        self.languages = languages_of(self.directions)
        self.inherited = [lang for lang in config.languages if self.base_model and lang not in self.languages]
        self.pairs = pairs_of(self.directions)
        self.tests = [test.name for test in config.tests]
        self.datasets = {VALID: config.valid.model_copy(update={"name": VALID})} | {t.name: t for t in config.tests}
        self.parts = {name: list(parts_of(own, config.languages, self.corpora)) for name, own in self.datasets.items()}
        self._check()

    def _has_text(self, pair: Iterable[str]) -> bool:
        return frozenset(pair) in self._given or all(frozenset((self.pivot, lang)) in self._given for lang in pair)

    def _check(self) -> None:
        for pair in self.pairs:
            if not self._has_text(pair):
                raise UserError(
                    f"corpora: none holds {'-'.join(pair)}, and it cannot be derived through '{self.pivot}'"
                )
        if not self.config.directions and (lacking := set(self.config.languages) - set(self.languages)):
            raise UserError(f"corpora: none pairs {', '.join(sorted(lacking))} with another of the languages")
        if empty := [name for name, parts in self.parts.items() if not parts]:
            raise UserError(f"{empty[0]}: none of its pairs joins two of the languages {self.config.languages}")
        if missing := set(self.languages) - {lang for part in self.parts[VALID] for lang in part.languages}:
            raise UserError(f"valid.languages: lacks {', '.join(sorted(missing))}")

    @cached_property
    def text(self) -> TextPipeline:
        """A base model's languages can only be read as it learnt them."""
        if self.config.text != "auto":
            return self.config.text
        with suppress(UserError):  # a training's own check reports it
            if self.base_model:
                return ModelFolder(self.base_model).text
        return "reversible"

    @cached_property
    def training_corpora(self) -> list[Corpus]:
        """Those of a trained pair, and those from which one is derived."""
        wanted = {frozenset(pair) for pair in self.pairs}
        wanted |= {frozenset((self.pivot, lang)) for pair in wanted - self._given for lang in pair}
        return [corpus for corpus in self.corpora if frozenset(corpus.languages) in wanted]

    def directions_of(self, variant: str) -> list[Direction]:
        """Those that a variant trains. A base model's own are not among them."""
        return self.directions

    def _with_trained(self, end: int, variant: str | None = None) -> list[str]:
        trained = {own.languages[end] for own in (self.directions_of(variant) if variant else self.directions)}
        return [lang for lang in self.config.languages if lang in trained or lang in self.inherited]

    @cached_property
    def sources(self) -> list[str]:
        """Languages with a trained encoder."""
        return self._with_trained(0)

    @property
    def english(self) -> str | None:
        """Its code here, if it has a trained encoder."""
        return next((lang for lang in self.sources if primary(lang) == "en"), None)

    def own(self, code: str) -> str:
        """The experiment's spelling of a language."""
        return find_language(code, self.config.languages) or code

    def encoded(self, dataset: str) -> dict[str, list[str]]:
        """For each part that has any, its languages with a trained encoder."""
        found = {part.name: [lang for lang in self.sources if lang in part.languages] for part in self.parts[dataset]}
        return {name: languages for name, languages in found.items() if languages}

    def first_parts(self, dataset: str) -> dict[str, str]:
        """For each language with a trained encoder, the first part that has it."""
        first = {lang: part for part, languages in reversed(self.encoded(dataset).items()) for lang in languages}
        return {lang: first[lang] for lang in self.sources if lang in first}

    def translated(self, dataset: str, variant: str | None = None) -> dict[Direction, str]:
        """Every trained encoder with every trained decoder, zero-shot directions included; and the part for each."""
        sources, targets, found = self._with_trained(0, variant), self._with_trained(1, variant), {}
        for part in self.parts[dataset]:
            for source, target in permutations((lang for lang in self.config.languages if lang in part.languages), 2):
                if source in sources and target in targets:
                    found[Direction.of(source, target)] = part.name
        return found

    def has_head(self, variant: str) -> bool:
        return self.variants[variant].model.pos_head != "none"

    def encodes(self, codes: Iterable[str]) -> bool:
        """Whether this experiment trains an encoder for each of them."""
        return set(map(self.own, codes)) <= set(self.sources) & set(self.languages)

    def treebank(self, lang: str) -> Treebank | None:
        return next((treebank for treebank in self.config.tagger.treebanks if treebank.language == lang), None)

    @property
    def mtdata(self) -> list[str]:
        names = [corpus.mtdata for corpus in self.corpora] + [dataset.mtdata for dataset in self.datasets.values()]
        return sorted(set(filter(None, names)))

    @property
    def obtainable(self) -> list[str]:
        """Raw files that a step can provide."""
        by_address = (file for download in self.config.downloads for file in download.files)
        return [*by_address, *(file for name in self.mtdata for file in mtdata_files(name).values()), *synthetic.PATHS]

    @property
    def on_thesis_data(self) -> bool:
        on_europarl = all("europarl-v" in file for corpus in self.training_corpora for file in corpus.files)
        return on_europarl and self.tests[0] == "newstest2013"
