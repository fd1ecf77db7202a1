"""What a config implies: the languages, directions, datasets and models of its experiment."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain, permutations, product
from pathlib import Path

from interlingua.config import Config, Corpus, Direction, Treebank, find_language, languages_of, pairs_of, primary
from interlingua.config.data import mtdata_files
from interlingua.corpus import synthetic
from interlingua.errors import UserError
from interlingua.layout import JOINT, OWN, VALID, Layout
from interlingua.model.folder import ModelFolder
from interlingua.subjects.outside import check_names, resolve
from interlingua.text import TextPipeline
from interlingua.workflow.parts import parts_of
from interlingua.workflow.variant_data import Sources, TrainingData


class Plan:
    def __init__(self, config: Config, root: Path | None = None) -> None:
        self.config = config
        self.layout = Layout(root or Path("results", config.experiment))
        self.variants = {name: config.variant(name) for name in config.variants}
        self.models = list(product(config.variants, config.seeds))
        self.base_model = Path(config.base_model) if config.base_model else None
        self.corpora = [corpus for corpus in config.corpora if set(corpus.languages) <= set(config.languages)]
        self.pivot = config.pivot if config.pivot in config.languages else config.languages[0]
        self._sources = Sources(self.corpora, self.pivot)
        self._changes = {name: config.data_changes(name) for name in config.variants}
        self._on_corpora = {name: self._sources.directions(config, name) for name in config.variants}
        self.directions = list(dict.fromkeys(chain(*self._on_corpora.values())))  # of any variant, with a corpus
        self.pairs = pairs_of(self.directions)
        self.monolingual = [own for own in config.monolingual if own.language in config.languages]
        self.languages = sorted({*languages_of(self.directions), *(own.language for own in self.monolingual)})
        self.inherited = [lang for lang in config.languages if self.base_model and lang not in self.languages]
        self.vocabularies = list(dict.fromkeys([OWN, JOINT, *map(self.vocabulary_of, self.variants)]))
        self.tests = [test.name for test in config.tests]
        self.datasets = {VALID: config.valid.model_copy(update={"name": VALID})} | {t.name: t for t in config.tests}
        self.parts = {name: list(parts_of(own, config.languages, self.corpora)) for name, own in self.datasets.items()}
        self.references = {own.title: resolve(own, self.text) for own in config.references}
        self._check()

    def _check(self) -> None:
        if self.config.references:
            check_names([*self.variants, *(own.title for own in self.config.references)])
        for name, outside in self.references.items():
            if outside.sources is not None and not any(map(outside.reads, self.config.languages)):
                raise UserError(f"references: {name} reads {', '.join(outside.sources)}, and none of the languages")
        listed = self.config.directions or all(own.directions or own.drop for own in self._changes.values())
        if not listed and (lacking := set(self.config.languages) - set(self.languages)):
            raise UserError(f"corpora: none pairs {', '.join(sorted(lacking))} with another of the languages")
        used = {own.direction.target for own in self.config.back_translation}
        for name in self.variants:
            self._check_variant(name)
            used |= set(self.data_of(name).monolingual.values())
        if idle := [own.file for own in self.monolingual if own.language not in used]:
            raise UserError(
                f"monolingual: nothing would use {idle[0]}; set training.denoising, or add a back_translation"
            )
        if empty := [name for name, parts in self.parts.items() if not parts]:
            raise UserError(f"{empty[0]}: none of its pairs joins two of the languages {self.config.languages}")
        if missing := set(languages_of(self.directions)) - {
            lang for part in self.parts[VALID] for lang in part.languages
        }:
            raise UserError(f"valid.languages: lacks {', '.join(sorted(missing))}")

    def _check_variant(self, name: str) -> None:
        recipe, directions = self.variants[name].training, self.directions_of(name)
        if not directions:
            raise UserError(f"corpora: none is left for {name} to train on")
        if lacking := set(languages_of(directions)) - set(self.languages):
            raise UserError(f"back_translation: '{min(lacking)}' has no text of its own to learn subwords from")
        if isinstance(recipe.sampling, dict):
            every = pairs_of(chain(*map(self.directions_of, self.variants)))
            if unknown := [own for own in recipe.sampling if pairs_of([own])[0] not in every]:
                raise UserError(f"training.sampling: {unknown[0]} has a weight, but is not trained")
        if isinstance(recipe.freeze, tuple) and len(recipe.freeze) != len(directions):
            raise UserError(f"training.freeze of {name}: give one code for each of {', '.join(directions)}")

    def vocabulary_of(self, variant: str) -> str:
        """A base model's subwords are copied for each language, whoever shares them."""
        return OWN if self.base_model else self.variants[variant].model.vocabulary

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
        both_ways = (own for direction in self.directions for own in (direction, direction.reverse))
        wanted = {id(corpus) for direction in both_ways for corpus in self._sources.of(direction)}
        return [corpus for corpus in self.corpora if id(corpus) in wanted]

    def directions_of(self, variant: str) -> list[Direction]:
        """Those that a variant trains. A base model's own are not among them."""
        return list(dict.fromkeys([*self._on_corpora[variant], *self._back_translated(variant).values()]))

    def _back_translated(self, variant: str) -> dict[str, Direction]:
        return {
            own.name: own.direction for own in self.config.back_translation if own.name in self._changes[variant].add
        }

    def data_of(self, variant: str) -> TrainingData:
        drop, denoises = self._changes[variant].drop, self.variants[variant].training.denoising
        corpora, made = list(enumerate(self.training_corpora)), self._back_translated(variant)
        return TrainingData(
            dropped=[n for n, own in corpora if own.name in drop],
            one_way={n: Direction.of(*own.languages) for n, own in corpora if own.one_way and own.name not in drop},
            monolingual={
                n: own.language for n, own in enumerate(self.monolingual) if denoises and own.name not in drop
            },
            back_translated=made,
            only_back_translated=sorted(set(made.values()) - set(self._on_corpora[variant])),
        )

    def inherited_by(self, variant: str) -> list[str]:
        """Languages that it has only from the base model."""
        own = {*languages_of(self.directions_of(variant)), *self.data_of(variant).monolingual.values()}
        return [lang for lang in self.config.languages if lang not in own and lang in (*self.inherited, *self._in_base)]

    @cached_property
    def _in_base(self) -> list[str]:
        with suppress(UserError):  # a training's own check reports it
            if self.base_model:
                return list(ModelFolder(self.base_model).vocabularies)
        return []

    def _with_trained(self, end: int, variant: str) -> list[str]:
        directions, data = self.directions_of(variant), self.data_of(variant)
        trained = {*(own.languages[end] for own in directions), *self.inherited_by(variant), *data.monolingual.values()}
        if self.variants[variant].training.denoising:
            trained |= set(languages_of(directions))
        return [lang for lang in self.config.languages if lang in trained]

    @cached_property
    def sources(self) -> list[str]:
        """Languages with a trained encoder in every variant."""
        trained = [self._with_trained(0, variant) for variant in self.variants]
        return [lang for lang in self.config.languages if all(lang in own for own in trained)]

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

    def widest_part(self, dataset: str) -> tuple[str, list[str]]:
        """The first of those with the most languages that have a trained encoder; and these languages."""
        return max(self.encoded(dataset).items(), key=lambda part: len(part[1]), default=("", []))

    def translated(self, dataset: str, variant: str | None = None) -> dict[Direction, str]:
        """Every trained encoder with every trained decoder, zero-shot directions included; and the part for each."""
        variants, found = [variant] if variant else self.variants, {}
        sources, targets = ({lang for own in variants for lang in self._with_trained(end, own)} for end in (0, 1))
        for part in self.parts[dataset]:
            for source, target in permutations((lang for lang in self.config.languages if lang in part.languages), 2):
                if source in sources and target in targets:
                    found[Direction.of(source, target)] = part.name
        return found

    def has_head(self, variant: str) -> bool:
        return self.variants[variant].model.pos_head != "none"

    @property
    def is_tagged(self) -> bool:
        """Whether the experiment needs a tagger anyway."""
        return "pos_probe" in self.config.evaluations or any(map(self.has_head, self.variants))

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
