"""Which tables and figures an experiment has, and which results each is made from."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from interlingua.layout import Layout

# The thesis's numbers for each of its variants: BLEU, example and XNLI tables; word and sentence maps.
NUMBERED = {
    "baseline": {"bleu": 2, "examples": 3, "xnli": 8, "words": 7, "sentences": 8},
    "pos_individual": {"bleu": 4, "examples": 5, "xnli": 9, "words": 9, "sentences": 10},
    "pos_shared": {"bleu": 6, "examples": 7, "xnli": 10, "words": 11, "sentences": 12},
}
COMPARED = ("bleu", "pos_probe", "retrieval", "xnli", "gender")
APPLICATION_TABLES = {  # kind -> score file
    "sts": "sts",
    "sts_snapshots": "sts",
    "mining": "mining",
    "extraction": "mining",
    "online_selection": "online",
    "online_bleu": "online",
    "expansion": "expansion",
}


class Item(NamedTuple):
    kind: str
    variants: list[str]
    scores: list[str]
    dataset: str = ""


class Outline(BaseModel):
    experiment: str
    description: str
    thesis_data: bool
    seeds: list[int]
    languages: list[str]
    directions: dict[str, list[str]]  # by test set; the numbered tables show the first
    scores: dict[str, dict[str, str]]  # variant -> score file -> its lineage under today's config
    taggers: list[str]  # languages whose tagger the workflow trains
    encoders: list[str] = []  # the STS baselines
    maps: bool

    def _having(self, score: str) -> list[str]:
        return [variant for variant, scores in self.scores.items() if score in scores]

    @cached_property
    def tables(self) -> dict[str, Item]:
        main, items = next(iter(self.directions)), {}
        for kind, score in (("bleu", f"bleu.{main}"), ("examples", f"bleu.{main}"), ("xnli", "xnli")):
            for variant in self._having(score):
                items[_name("table", kind, variant)] = Item(kind, [variant], [score], main)
        for name, kind in (("table11", "gender"), ("table12", "determiner"), ("table13", "profession")):
            items[name] = Item(kind, self._having("gender"), ["gender"])
        for dataset in self.directions:
            for kind, evaluation in (("translation", "bleu"), ("pos", "pos"), ("retrieval", "retrieval")):
                score = f"{evaluation}.{dataset}"
                items[f"{kind}_{dataset}"] = Item(kind, self._having(score), [score], dataset)
            if len(translating := _reference_first(self._having(f"bleu.{dataset}"))) > 1:
                items[f"significance_{dataset}"] = Item("significance", translating, [f"bleu.{dataset}"], dataset)
        items[f"pos_probe_{main}"] = Item("pos_probe", self._having(f"pos_probe.{main}"), [f"pos_probe.{main}"], main)
        items |= {kind: Item(kind, self._having(score), [score]) for kind, score in APPLICATION_TABLES.items()}
        compared = sorted({name for names in self.scores.values() for name in names if name.split(".")[0] in COMPARED})
        items["comparison"] = Item("comparison", _reference_first(list(self.scores)) if compared else [], compared)
        items = {name: item for name, item in items.items() if item.variants}
        items["cleaning"] = Item("cleaning", [], [])
        if self.taggers:
            items["taggers"] = Item("taggers", [], [])
        return _numbered_first(items)

    @cached_property
    def figures(self) -> dict[str, Item]:
        items = {
            _name("figure", kind, variant): Item(kind, [variant], [], next(iter(self.directions)))
            for variant in self.scores
            for kind in ("words", "sentences")
            if self.maps
        }
        items["learning_curves"] = Item("curves", list(self.scores), [])
        main = next(iter(self.directions))
        items |= {f"confusion_{v}": Item("confusion", [v], [f"pos.{main}"], main) for v in self._having(f"pos.{main}")}
        if probed := self._having("gender"):
            items["figure13"] = Item("gender", probed, ["gender"])
        if scored := self._having("sts"):
            items["sts_curve"] = Item("sts_curve", scored, ["sts"])
        for kind, score in (("sts_maps", "sts"), ("neighbours", "expansion")):
            items |= {f"{kind}_{variant}": Item(kind, [variant], [score]) for variant in self._having(score)}
        return _numbered_first(items)

    def narrowed_to(self, kind: str, name: str) -> "Outline":
        """Without the other items' scores, so that a change to those does not remake this one."""
        item = (self.tables if kind == "table" else self.figures)[name]
        scores = {v: {s: lineage for s, lineage in self.scores[v].items() if s in item.scores} for v in item.variants}
        taggers = self.taggers if item.kind == "taggers" else []
        encoders = self.encoders if item.kind in ("sts", "sts_curve") else []
        return Outline.model_validate(self.model_dump() | {"scores": scores, "taggers": taggers, "encoders": encoders})

    def narrowed_to_maps(self) -> "Outline":
        return Outline.model_validate(
            self.model_dump()
            | {"scores": {variant: {} for variant in self.scores}, "seeds": self.seeds[:1], "encoders": []}
        )

    def score_files(self, layout: Layout) -> list[Path]:
        models = [
            layout.scores(v, seed, name) for v, names in self.scores.items() for seed in self.seeds for name in names
        ]
        return [*models, *self.outside_files(layout)]

    def outside_files(self, layout: Layout) -> list[Path]:
        """Scores that belong to no variant and no seed."""
        return [*map(layout.tagger_score, self.taggers), *map(layout.encoder_score, self.encoders)]

    def inputs(self, layout: Layout, kind: str, name: str) -> list[Path]:
        item = (self.tables if kind == "table" else self.figures)[name]
        if item.kind in ("words", "sentences"):
            return [layout.umap(item.variants[0])]
        if item.kind == "curves":
            return [layout.model(variant, seed) for variant in item.variants for seed in self.seeds]
        return [layout.cleaning] if item.kind == "cleaning" else self.narrowed_to(kind, name).score_files(layout)


def _name(prefix: str, kind: str, variant: str) -> str:
    return f"{prefix}{NUMBERED[variant][kind]:02}" if variant in NUMBERED else f"{kind}_{variant}"


def _reference_first(variants: list[str]) -> list[str]:
    """Variants are compared with the baseline, or without it with the first."""
    return sorted(variants, key=lambda variant: variant != "baseline")


def _numbered_first(items: dict[str, Item]) -> dict[str, Item]:
    numbered = sorted(name for name in items if name.startswith(("table", "figure")))
    return {name: items[name] for name in [*numbered, *items]}
