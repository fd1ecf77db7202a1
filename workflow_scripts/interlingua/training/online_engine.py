"""The on-line engine (Ruiter et al., 2019). It advances by one pair of documents: select pairs, train on them."""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from interlingua.applications.selection import Sentences, select_pairs
from interlingua.config import Compute, Direction, OnlineRecipe, Pair, Recipe
from interlingua.inference.encode import load_system
from interlingua.model.bucketing import batch_bounds
from interlingua.model.folder import ModelFolder
from interlingua.model.system import System
from interlingua.training.allocation import Allocation
from interlingua.training.batches import Batch, Side
from interlingua.training.hardware import choose_hardware
from interlingua.training.loop import Engine
from interlingua.training.state import State
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)

Documents = Sequence[tuple[Sentences, Sentences]]
Measure = Callable[[System], dict[str, float]]

WARMUP_UPDATES = 50
INHERITED = ("label_smoothing", "adam_betas", "contrastive_weight", "contrastive_temperature")


def online_trainer(base: ModelFolder, languages: Pair, online: OnlineRecipe, compute: Compute, device: str) -> Trainer:
    system = load_system(base, list(base.vocabularies), device)
    # With no tags to follow, a POS head would go stale.
    system.pos_heads.clear()
    system.shape = shape = system.shape.model_copy(update={"pos_head": "none"})
    for lang in languages:
        system.language(lang).requires_grad_(True)
    earlier = base.training.get("training", {})
    inherited: dict[str, Any] = {"label_smoothing": 0.1, "adam_betas": (0.9, 0.98)}
    inherited |= {key: earlier[key] for key in INHERITED if key in earlier}
    recipe = Recipe(
        batch_tokens=online.batch_tokens,
        batches_per_pair=1,
        learning_rate=online.learning_rate,
        warmup_updates=WARMUP_UPDATES,
        warmup_start=0,
        decay_until=10**12,  # so the rate stays level, however many documents come
        validate_every=1,
        **inherited,
    )
    parameters = sum(parameter.numel() for parameter in system.parameters())
    hardware = choose_hardware(compute, torch.device(device), shape, parameters)
    direction = Direction.of(*languages)
    return Trainer(system, recipe, [direction, direction.reverse], hardware, 1)


class OnlineEngine(Engine):
    """Its state holds the accepted pairs that wait for a batch to fill. It validates before and after each epoch."""

    def __init__(
        self, state: State, trainer: Trainer, languages: Pair, documents: Documents, epochs: int, measure: Measure
    ) -> None:
        super().__init__(state)
        self.trainer, self.languages, self.documents = trainer, languages, documents
        self._epochs, self._measure, self._position = epochs, measure, self.progress.position
        if self._position:
            trainer.weights.restore(state.tensors())
        else:
            self._position |= {"epoch": 0, "document": len(documents), "waiting": []}

    def hardware(self) -> dict[str, object]:
        return self.trainer.hardware.describe()

    def advance(self, allocation: Allocation, slowest: float) -> bool:
        position = self._position
        order = np.random.default_rng(position["epoch"]).permutation(len(self.documents))
        first, second = self.documents[order[position["document"]]]
        accepted = select_pairs(self.trainer.system, self.languages, (first, second))
        position["waiting"] += [[first[row], second[column]] for row, column in accepted]
        position["accepted"] += len(accepted)
        position["document"] += 1
        position["waiting"] = self._learn(position["waiting"], self.validation_is_due())
        return allocation.is_ending(slowest)

    def validation_is_due(self) -> bool:
        return bool(self._position["document"] == len(self.documents))

    def validate(self) -> None:
        position = self._position
        counts = {"epoch": position["epoch"], "update": self.progress.update}
        counts |= {"accepted": position["accepted"]} if position["epoch"] else {}
        self.progress.history.append(counts | self._measure(self.trainer.system))
        log.info(", ".join(f"{key} {value:.6g}" for key, value in self.progress.history[-1].items()))
        position |= {"epoch": position["epoch"] + 1, "document": 0, "accepted": 0}

    def is_finished(self) -> bool:
        return bool(self._position["epoch"] > self._epochs)

    def save(self) -> None:
        self.writer.start(self.state.save, self.trainer.weights.state(), deepcopy(self.progress))

    def _learn(self, pairs: list[list[list[int]]], everything: bool) -> list[list[list[int]]]:
        """An update for each full batch. Returns the pairs that are left."""
        pairs = sorted(pairs, key=lambda pair: max(map(len, pair)))
        bounds = batch_bounds(np.array([max(map(len, pair)) for pair in pairs]), self.trainer.recipe.batch_tokens)
        batches = [pairs[start:end] for start, end in pairwise(bounds)]
        left = batches.pop() if batches and not everything else []
        for index in np.random.default_rng(self.progress.update).permutation(len(batches)):
            batch = Batch(dict(zip(self.languages, map(_side, zip(*batches[index], strict=True)), strict=True)))
            self.progress.update += 1
            passes = self.trainer.prepare([batch], dict.fromkeys(self.trainer.directions, "n-n"))
            self.trainer.update(passes, self.progress.update)
        return left


def _side(sentences: Sentences) -> Side:
    numbers = np.array([sentences.index(ids) for ids in sentences])
    return Side(numbers, np.array(list(map(len, sentences))), np.concatenate(sentences), None)
