"""What a config implies: the languages, directions, files and scores of its experiment."""

from collections.abc import Iterable
from functools import cached_property
from itertools import permutations
from pathlib import Path

from interlingua.config import (
    Config,
    Corpus,
    Dataset,
    Download,
    Expansion,
    Mining,
    Sts,
    Treebank,
    languages_of,
    pairs_of,
)
from interlingua.corpus import synthetic
from interlingua.corpus.documents import linked_files
from interlingua.errors import UserError
from interlingua.layout import VALID, Layout


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.layout = Layout(Path("results", config.experiment))
        self.variants = {name: config.variant(name) for name in config.variants}
        self.directions = config.trained_directions
        self.languages = languages_of(self.directions)
        self.pairs = pairs_of(self.directions)
        self.pivot = config.pivot if config.pivot in config.languages else config.languages[0]
        self.tests = [test.name for test in config.tests]
        self.datasets = {
            name: dataset.model_copy(update={"name": name, "languages": dataset.languages or config.languages})
            for name, dataset in [(VALID, config.valid), *zip(self.tests, config.tests, strict=True)]
        }
        self._check()

    def _check(self) -> None:
        given = {frozenset(corpus.languages) for corpus in self.config.corpora}
        for pair in self.pairs:
            if frozenset(pair) not in given and not all(frozenset((self.pivot, lang)) in given for lang in pair):
                raise UserError(
                    f"corpora: none holds {'-'.join(pair)}, and it cannot be derived through '{self.pivot}'"
                )
        if missing := set(self.languages) - set(self.datasets[VALID].languages):
            raise UserError(f"valid.languages: lacks {', '.join(sorted(missing))}")

    @cached_property
    def corpora(self) -> list[Corpus]:
        """Those among the experiment's languages."""
        return [corpus for corpus in self.config.corpora if set(corpus.languages) <= set(self.config.languages)]

    @cached_property
    def training_corpora(self) -> list[Corpus]:
        """Those of a trained pair, and those from which one is derived."""
        wanted = {frozenset(pair) for pair in self.pairs}
        derived = wanted - {frozenset(corpus.languages) for corpus in self.corpora}
        wanted |= {frozenset((self.pivot, lang)) for pair in derived for lang in pair}
        return [corpus for corpus in self.corpora if frozenset(corpus.languages) in wanted]

    @property
    def holds_out(self) -> bool:
        return bool(self.config.reserve) or not all(dataset.files for dataset in self.datasets.values())

    def _with_trained(self, end: int) -> list[str]:
        trained = {direction.split("-")[end] for direction in self.directions}
        inherited = set(self.config.languages) - set(self.languages) if self.config.base_model else set()
        return [lang for lang in self.config.languages if lang in trained | inherited]

    @cached_property
    def sources(self) -> list[str]:
        """Languages with a trained encoder."""
        return self._with_trained(0)

    def encoded(self, dataset: str) -> list[str]:
        return [lang for lang in self.sources if lang in self.datasets[dataset].languages]

    def probed(self, dataset: str) -> list[str]:
        """The POS probe learns from the validation set."""
        return [lang for lang in self.encoded(dataset) if lang in self.encoded(VALID)]

    def translated(self, dataset: str) -> list[str]:
        """Every trained encoder with every trained decoder, zero-shot directions included."""
        targets = self._with_trained(1)
        present = [lang for lang in self.config.languages if lang in self.datasets[dataset].languages]
        return [f"{a}-{b}" for a, b in permutations(present, 2) if a in self.sources and b in targets]

    def has_head(self, variant: str) -> bool:
        return self.variants[variant].model.pos_head != "none"

    @property
    def uses_tags(self) -> bool:
        return "pos_probe" in self.config.evaluations or any(map(self.has_head, self.variants))

    def scores(self, variant: str) -> list[str]:
        """Names of a model's score files: an evaluation, then a dataset if it has one."""
        possible = {
            "bleu": [f"bleu.{test}" for test in self.tests if self.translated(test)],
            "pos": [f"pos.{test}" for test in self.tests if self.has_head(variant) and self.encoded(test)],
            "pos_probe": [f"pos_probe.{test}" for test in self.tests[:1] if self.probed(test)],
            "retrieval": [f"retrieval.{test}" for test in self.tests if len(self.encoded(test)) > 1],
            "xnli": ["xnli"] * ("en" in self.sources),
            "gender": ["gender"] * ("en" in self.sources),
            "sts": ["sts"] * bool(self.sts.tracks),
            "mining": ["mining"] * bool(self.mining.pairs),
            "online": ["online"] * self._can_train_online,
            "expansion": ["expansion"] * bool(self.expansion.directions),
        }
        return [
            name for evaluation, names in possible.items() if evaluation in self.config.evaluations for name in names
        ]

    def _encodes(self, languages: Iterable[str]) -> bool:
        """With encoders trained here, so that it is known what they have seen."""
        return set(languages) <= set(self.sources) & set(self.languages)

    @cached_property
    def sts(self) -> Sts:
        tracks = [track for track in self.config.sts.tracks if self._encodes(track.columns)]
        return self.config.sts.model_copy(update={"tracks": tracks, "encoders": []})

    @property
    def encoders(self) -> list[str]:
        """The STS baselines to be scored."""
        return self.config.sts.encoders if "sts" in self.config.evaluations and self.sts.tracks else []

    @cached_property
    def mining(self) -> Mining:
        pairs = [pair for pair in self.config.mining.pairs if self._encodes(pair.split("-"))]
        return self.config.mining.model_copy(update={"pairs": pairs})

    @cached_property
    def expansion(self) -> Expansion:
        directions = [own for own in self.config.expansion.directions if self._encodes(own.split("-"))]
        return self.config.expansion.model_copy(update={"directions": directions})

    @property
    def _can_train_online(self) -> bool:
        first, second = self.config.online.languages
        return bool(self.config.online.documents) and {f"{first}-{second}", f"{second}-{first}"} <= set(self.directions)

    @property
    def online_tests(self) -> list[str]:
        return [test for test in self.tests if set(self.config.online.languages) <= set(self.datasets[test].languages)]

    @cached_property
    def documents(self) -> list[tuple[str, str]]:
        online = self.config.online
        return linked_files(online.documents, online.languages, self.provided) if online.documents else []

    def treebank(self, lang: str) -> Treebank | None:
        return next((treebank for treebank in self.config.tagger.treebanks if treebank.language == lang), None)

    def tagger(self, lang: str) -> Path:
        return (
            self.layout.tagger(lang) if self.treebank(lang) else Path("data/stanza", lang, self.config.tagger.package)
        )

    @cached_property
    def downloads(self) -> dict[str, Download]:
        return {file: download for download in self.config.downloads for file in download.files}

    @cached_property
    def provided(self) -> set[str]:
        """Raw files that a rule can make."""
        return {*self.downloads, *synthetic.PATHS}


def dataset_files(dataset: Dataset) -> list[str]:
    return [dataset.file(lang) for lang in dataset.languages] if dataset.files else []
