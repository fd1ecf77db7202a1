"""Where everything lies under results/<experiment>. An evaluation names its own further files."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

VALID = "valid"
OWN, JOINT = "own", "joint"  # a vocabulary for each language, or one for all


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

    def job_log(self, job_name: str) -> Path:
        return self.log(job_name.replace(".", "/", 1))

    def record(self, name: str) -> Path:
        return self.root / "records" / f"{name}.json"

    def lineage(self, name: str) -> Path:
        """Under scores/, so that a copy of that folder alone says which of its scores are current."""
        return self.root / "scores" / "lineage" / f"{name}.json"

    @property
    def answers(self) -> Path:
        return self.root / "records" / "answers.json"

    @property
    def asked(self) -> Path:
        return self.root / "records" / "asked.json"

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def references(self, dataset: str, lang: str) -> Path:
        return self.root / "corpus" / "sets" / f"{dataset}.{lang}"

    def more_references(self, dataset: str, lang: str) -> Path:
        return self.root / "corpus" / "sets" / f"{dataset}.{lang}.more.json"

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

    @property
    def text(self) -> Path:
        return self.root / "text" / self.vocabulary

    def truecaser(self, lang: str) -> Path:
        return self.text / truecaser_name(lang)

    def subwords(self, lang: str) -> Path:
        return self.text / subwords_name(lang)

    def array(self, lang: str, name: str) -> Path:
        return self.root / "arrays" / self.vocabulary / f"{lang}.{name}.npy"

    def tagger(self, lang: str) -> Path:
        return self.root / "taggers" / f"{lang}.pt"

    def tagger_score(self, lang: str) -> Path:
        return self.root / "scores" / f"tagger.{lang}.json"

    def word_tags(self, lang: str, part: str) -> Path:
        return self.root / "tags" / lang / f"{part}.npy"

    def reference_tags(self, dataset: str, lang: str) -> Path:
        return self.word_tags(lang, f"test.{dataset}")

    @property
    def states(self) -> Path:
        return self.root / "state"

    def state(self, variant: str, seed: int) -> Path:
        return self.states / variant / f"seed{seed}"

    @property
    def models(self) -> Path:
        return self.root / "models"

    def model(self, variant: str, seed: int) -> Path:
        return self.models / variant / f"seed{seed}"

    def translation(self, variant: str, seed: int, dataset: str, direction: str, suffix: str = "txt") -> Path:
        return _under(self.root, f"translations/{file_name(variant)}/seed{seed}/{dataset}/{direction}.{suffix}")

    def pivot_translation(self, variant: str, seed: int, dataset: str, direction: str) -> Path:
        return self.translation(variant, seed, dataset, f"pivot/{direction}")

    def vectors(self, variant: str, seed: int, dataset: str) -> Path:
        return self.root / "vectors" / file_name(variant) / f"seed{seed}" / f"{dataset}.npz"

    def scores(self, variant: str, seed: int, name: str) -> Path:
        return self.root / "scores" / file_name(variant) / f"seed{seed}" / f"{name}.json"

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


RELATIVE = Layout(Path())  # paths that are stored, and so must not name the experiment's folder


@cache
def _under(root: Path, name: str) -> Path:
    """A plan names each of some 100,000 translations several times, and a path is slow to build and to hash."""
    return root / name


@cache
def file_name(variant: str) -> str:
    """An outside model's name may hold slashes and dots."""
    return re.sub(r"[^\w-]", "+", variant)


def truecaser_name(lang: str) -> str:
    return f"{lang}.truecase.json"


def subwords_name(lang: str) -> str:
    return f"{lang}.subwords.model"
