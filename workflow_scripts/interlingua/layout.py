"""Where everything lies under results/<experiment>. Rules and steps share these names."""

from dataclasses import dataclass
from pathlib import Path

VALID = "valid"
OWN, JOINT = "own", "joint"  # a vocabulary for each language, or one for all
Seed = int | str  # a number in steps, a wildcard in rules


@dataclass(frozen=True)
class Layout:
    root: Path
    vocabulary: str = OWN

    def using(self, vocabulary: str) -> "Layout":
        """The same layout, with the subwords and arrays of another vocabulary."""
        return Layout(self.root, vocabulary)

    def settings(self, name: str) -> Path:
        return self.root / "settings" / f"{name}.json"

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def record(self, name: str) -> Path:
        return self.root / "records" / f"{name}.json"

    def training_code(self, engine: str) -> Path:
        return self.root / "records" / f"training-code.{engine}.json"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def references(self, dataset: str, lang: str) -> Path:
        return self.root / "corpus" / "sets" / f"{dataset}.{lang}"

    @property
    def reserve(self) -> Path:
        return self.root / "corpus" / "reserve.tsv"

    def sentences(self, lang: str) -> Path:
        return self.root / "corpus" / f"sentences.{lang}"

    @property
    def pairs(self) -> Path:
        return self.root / "corpus" / "pairs.npz"

    @property
    def cleaning(self) -> Path:
        return self.root / "scores" / "cleaning.json"

    def tokens(self, lang: str) -> Path:
        return self.root / "text" / f"tokens.{lang}"

    def truecaser(self, lang: str) -> Path:
        return self.root / "text" / self.vocabulary / truecaser_name(lang)

    def subwords(self, lang: str) -> Path:
        return self.root / "text" / self.vocabulary / subwords_name(lang)

    def array(self, lang: str, name: str) -> Path:
        return self.root / "arrays" / self.vocabulary / f"{lang}.{name}.npy"

    def tagger(self, lang: str) -> Path:
        return self.root / "taggers" / f"{lang}.pt"

    def tagger_score(self, lang: str) -> Path:
        return self.root / "scores" / f"tagger.{lang}.json"

    def word_tags(self, lang: str, part: str) -> Path:
        return self.root / "tags" / lang / f"{part}.npy"

    @property
    def states(self) -> Path:
        return self.root / "state"

    def state(self, variant: str, seed: Seed) -> Path:
        return self.states / variant / f"seed{seed}"

    @property
    def models(self) -> Path:
        return self.root / "models"

    def model(self, variant: str, seed: Seed) -> Path:
        return self.models / variant / f"seed{seed}"

    def translation(self, variant: str, seed: Seed, dataset: str, direction: str, suffix: str = "txt") -> Path:
        return self.root / "translations" / variant / f"seed{seed}" / dataset / f"{direction}.{suffix}"

    def vectors(self, variant: str, seed: Seed, dataset: str) -> Path:
        return self.root / "vectors" / variant / f"seed{seed}" / f"{dataset}.npz"

    def scores(self, variant: str, seed: Seed, name: str) -> Path:
        return self.root / "scores" / variant / f"seed{seed}" / f"{name}.json"

    @property
    def sts_pairs(self) -> Path:
        return self.root / "corpus" / "sts.json"

    def encoder_score(self, name: str) -> Path:
        return self.root / "scores" / "encoders" / f"{name}.json"

    def mining_sets(self, pair: str) -> Path:
        return self.root / "corpus" / "mining" / pair

    def mining_set(self, pair: str, part: str) -> list[Path]:
        return [self.mining_sets(pair) / name for name in bucc_files(part, pair)]

    def online_model(self, variant: str, seed: Seed) -> Path:
        return self.root / "online" / variant / f"seed{seed}"

    def reranker(self, variant: str, seed: Seed) -> Path:
        return self.root / "rerankers" / variant / f"seed{seed}.safetensors"

    def umap(self, variant: str) -> Path:
        return self.root / "umap" / f"{variant}.json"

    def decodings(self, variant: str) -> Path:
        return self.root / "umap" / variant

    @property
    def explorer(self) -> Path:
        return self.root / "explorer.html"

    @property
    def metrics(self) -> Path:
        return self.root / "metrics.tsv"

    def table(self, name: str, suffix: str) -> Path:
        return self.root / "tables" / f"{name}.{suffix}"

    def figure(self, name: str, suffix: str) -> Path:
        return self.root / "figures" / f"{name}.{suffix}"

    @property
    def report(self) -> Path:
        return self.root / "report.html"


def truecaser_name(lang: str) -> str:
    return f"{lang}.truecase.json"


def subwords_name(lang: str) -> str:
    return f"{lang}.subwords.model"


def bucc_files(prefix: str, pair: str) -> list[str]:
    return [f"{prefix}.{suffix}" for suffix in (*pair.split("-"), "gold")]


def encoder_folder(name: str) -> Path:
    return Path("data/encoders", name)
