"""A stored reranker: one safetensors file with a model's word vectors, their maps and the learners."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from interlingua.applications import learners
from interlingua.applications.candidates import NEIGHBOURS, Query, candidates
from interlingua.applications.learners import Arrays
from interlingua.applications.words import Space, Units
from interlingua.errors import UserError
from interlingua.files import atomic, check_format, fingerprint
from interlingua.model.folder import ModelFolder

FORMAT = 2  # 1 has no contexts


@dataclass
class Reranker:
    unmapped: Space
    contexts: Space | None
    maps: Arrays  # for each language, a rotation
    scaler: Arrays
    learners: dict[str, Arrays]
    chosen: str

    @cached_property
    def space(self) -> Space:
        return self.unmapped.rotated(self.maps)

    def candidates(self, query: Query, count: int = NEIGHBOURS) -> tuple[np.ndarray, np.ndarray]:
        return candidates(self.space, self.contexts, query, count)

    def order(self, features: np.ndarray, learner: str | None = None) -> np.ndarray:
        """The candidates' indices, the best first."""
        name, standardised = learner or self.chosen, (features - self.scaler["mean"]) / self.scaler["scale"]
        return np.argsort(-learners.score(name, self.learners[name], standardised), kind="stable")

    def write(self, path: Path, model: ModelFolder) -> None:
        assert self.contexts
        units, pairs = self.unmapped.units, list(permutations(self.unmapped.units, 2))
        groups = {
            "vectors": {lang: own.vectors for lang, own in units.items()},
            "hubness": {"-".join(pair): self.space.penalties(*pair) for pair in pairs},
            "contexts": {lang: own.vectors for lang, own in self.contexts.units.items()},
            "context_hubness": {"-".join(pair): self.contexts.penalties(*pair) for pair in pairs},
            "maps": self.maps,
            "scaler": self.scaler,
            **self.learners,
        }
        tensors = {f"{group}.{key}": np.ascontiguousarray(a) for group, own in groups.items() for key, a in own.items()}
        about = {
            "format": FORMAT,
            "model": fingerprint(model.checksums),
            "chosen": self.chosen,
            "units": {lang: [own.texts, own.words] for lang, own in units.items()},
        }
        with atomic(path) as partial:
            partial.write_bytes(save(tensors, {"reranker": json.dumps(about)}))


def read_reranker(path: Path, model: ModelFolder) -> Reranker:
    groups: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["reranker"])
            for name in file.keys():  # noqa: SIM118
                group, _, key = name.partition(".")
                groups[group][key] = file.get_tensor(name)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is no reranker, or is damaged ({error})") from None
    check_format(path, about.get("format"), FORMAT)
    if about["model"] != fingerprint(model.checksums):
        raise UserError(f"{path} was fitted for another model than {model.path}")
    units = {lang: Units(texts, words, groups["vectors"][lang]) for lang, (texts, words) in about["units"].items()}
    fitted: dict[str, Arrays] = {name: groups[name] for name in learners.LEARNERS}
    in_context = {lang: replace(units[lang], vectors=own) for lang, own in groups["contexts"].items()}
    contexts = Space(in_context, groups["context_hubness"]) if in_context else None
    reranker = Reranker(Space(units), contexts, groups["maps"], groups["scaler"], fitted, about["chosen"])
    reranker.space.hubness.update(groups["hubness"])
    return reranker
