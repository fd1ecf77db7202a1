"""What a config implies: the languages, directions, datasets and models of its experiment."""

from collections.abc import Iterable
from functools import cached_property
from itertools import permutations, product
from pathlib import Path

from interlingua.config import Config, Corpus, Direction, Treebank, languages_of, pairs_of
from interlingua.corpus import synthetic
from interlingua.errors import UserError
from interlingua.layout import VALID, Layout


class Plan:
    def __init__(self, config: Config, root: Path | None = None) -> None:
        self.config = config
        self.layout = Layout(root or Path("results", config.experiment))
        self.variants = {name: config.variant(name) for name in config.variants}
        self.models = list(product(config.variants, config.seeds))
        self.directions = config.trained_directions
        self.languages = languages_of(self.directions)
        self.base_model = Path(config.base_model) if config.base_model else None
        self.inherited = [lang for lang in config.languages if self.base_model and lang not in self.languages]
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

    def _with_trained(self, end: int) -> list[str]:
        trained = {direction.languages[end] for direction in self.directions}
        return [lang for lang in self.config.languages if lang in trained or lang in self.inherited]

    @cached_property
    def sources(self) -> list[str]:
        """Languages with a trained encoder."""
        return self._with_trained(0)

    def encoded(self, dataset: str) -> list[str]:
        return [lang for lang in self.sources if lang in self.datasets[dataset].languages]

    def translated(self, dataset: str) -> list[Direction]:
        """Every trained encoder with every trained decoder, zero-shot directions included."""
        targets = self._with_trained(1)
        present = [lang for lang in self.config.languages if lang in self.datasets[dataset].languages]
        return [Direction.of(a, b) for a, b in permutations(present, 2) if a in self.sources and b in targets]

    def has_head(self, variant: str) -> bool:
        return self.variants[variant].model.pos_head != "none"

    def encodes(self, languages: Iterable[str]) -> bool:
        """Whether this experiment trains an encoder for each of them."""
        return set(languages) <= set(self.sources) & set(self.languages)

    def treebank(self, lang: str) -> Treebank | None:
        return next((treebank for treebank in self.config.tagger.treebanks if treebank.language == lang), None)

    @property
    def obtainable(self) -> list[str]:
        """Raw files that a step can provide."""
        return [*(file for download in self.config.downloads for file in download.files), *synthetic.PATHS]

    @property
    def on_thesis_data(self) -> bool:
        on_europarl = all("europarl-v" in file for corpus in self.training_corpora for file in corpus.files)
        return on_europarl and self.tests[0] == "newstest2013"
