"""On-line training on comparable corpora (Ruiter et al., 2019): select pairs, train on them, go on."""

import logging
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from interlingua.applications.selection import Sentences, select_pairs
from interlingua.config import OnlineRecipe, Recipe
from interlingua.errors import UserError
from interlingua.files import fingerprint, write_json
from interlingua.inference.encode import load_system
from interlingua.job import Job
from interlingua.model.bucketing import batch_bounds
from interlingua.model.folder import ModelFolder, write_model
from interlingua.model.system import System
from interlingua.training.allocation import Allocation
from interlingua.training.batches import Batch, Side
from interlingua.training.hardware import choose_hardware
from interlingua.training.processes import locked
from interlingua.training.state import State
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)

Documents = Sequence[tuple[Sentences, Sentences]]
Measure = Callable[[System], dict[str, float]]

WARMUP_UPDATES = 50
INHERITED = ("label_smoothing", "adam_betas", "contrastive_weight", "contrastive_temperature")


class OnlineTraining:
    """Its state is saved between documents, with the accepted pairs that wait for a batch to fill."""

    def __init__(
        self, base: ModelFolder, languages: tuple[str, str], documents: Documents, recipe: OnlineRecipe, job: Job
    ) -> None:
        self.base, self.languages, self.documents, self.recipe, self.job = base, languages, documents, recipe, job
        self.directions = ["-".join(languages), "-".join(reversed(languages))]

    def run(
        self, states: Path, output: Path, device: str, measure: Measure | None = None, context: object = None
    ) -> None:
        """`measure` adds to the history before training and after each epoch. `context` is part of the state's name."""
        settings = self.recipe.model_dump(exclude={"epochs"})
        documents = [fingerprint(document) for document in self.documents]
        state = State(states / fingerprint([self.base.checksums, self.languages, documents, settings, context]))
        reached = state.progress().position
        if reached and (reached["epoch"], reached["document"]) > (self.recipe.epochs + 1, 0):
            state = State(state.folder / "shorter" / str(self.recipe.epochs))
        allocation, finished = Allocation(), f"finished-{self.recipe.epochs}"
        with locked(state, True, allocation):
            state.remove_leftovers()
            write_json(state.settings, {"asked": time.time(), "finished": finished, **self.recipe.model_dump()})
            self._begin(state, device)
            self._train(state, allocation, measure or (lambda _: {}))
            if not self.progress.update:
                raise UserError("no sentence pair was accepted in any document, so there is nothing to train on")
            (state.folder / finished).touch()
        record = {
            **self.recipe.model_dump(),
            "training": self.trainer.recipe.model_dump(),
            "history": self.progress.history,
        }
        text_folders = dict.fromkeys(self.base.vocabularies, self.base.path)
        write_model(
            output, self.trainer.system.shape, self.trainer.weights.arrays(), text_folders, self.directions, record
        )

    def _begin(self, state: State, device: str) -> None:
        system = load_system(self.base, list(self.base.vocabularies), device)
        # With no tags to follow, a POS head would go stale.
        system.pos_heads.clear()
        system.shape = shape = system.shape.model_copy(update={"pos_head": "none"})
        for lang in self.languages:
            system.language(lang).requires_grad_(True)
        earlier = self.base.training.get("training", {})
        settings: dict[str, Any] = {"label_smoothing": 0.1, "adam_betas": (0.9, 0.98)}
        settings |= {key: earlier[key] for key in INHERITED if key in earlier}
        recipe = Recipe(
            batch_tokens=self.recipe.batch_tokens,
            batches_per_pair=1,
            learning_rate=self.recipe.learning_rate,
            warmup_updates=WARMUP_UPDATES,
            warmup_start=0,
            decay_until=10**12,  # so the rate stays level, however many documents come
            validate_every=1,
            **settings,
        )
        parameters = sum(parameter.numel() for parameter in system.parameters())
        hardware = choose_hardware(self.job.compute, torch.device(device), shape, parameters)
        self.trainer, self.progress = Trainer(system, recipe, self.directions, hardware, 1), state.progress()
        if self.progress.position:
            self.trainer.weights.restore(state.tensors())
            log.info("resuming in epoch %(epoch)s, after %(document)s documents", self.progress.position)

    def _train(self, state: State, allocation: Allocation, measure: Measure) -> None:
        position, history, saved = self.progress.position, self.progress.history, time.monotonic()
        if not position:
            position |= {"epoch": 1, "document": 0, "accepted": 0, "waiting": []}
            history.append({"epoch": 0, "update": 0, **measure(self.trainer.system)})
        while position["epoch"] <= self.recipe.epochs:
            began = time.monotonic()
            order = np.random.default_rng(position["epoch"]).permutation(len(self.documents))
            first, second = self.documents[order[position["document"]]]
            accepted = select_pairs(self.trainer.system, self.languages, (first, second))
            position["waiting"] += [[first[row], second[column]] for row, column in accepted]
            position["accepted"] += len(accepted)
            position["document"] += 1
            epoch_ends = position["document"] == len(self.documents)
            position["waiting"] = self._learn(position["waiting"], epoch_ends)
            if epoch_ends:
                counts = {"epoch": position["epoch"], "update": self.progress.update, "accepted": position["accepted"]}
                history.append(counts | measure(self.trainer.system))
                log.info(", ".join(f"{key} {value:.6g}" for key, value in history[-1].items()))
                position |= {"epoch": position["epoch"] + 1, "document": 0, "accepted": 0}
            out_of_time = allocation.is_ending(time.monotonic() - began)
            if epoch_ends or out_of_time or time.monotonic() - saved >= 60 * self.job.compute.save_every_minutes:
                state.save(self.trainer.weights.state(), self.progress)
                saved = time.monotonic()
            if out_of_time and position["epoch"] <= self.recipe.epochs:
                allocation.requeue(True)

    def _learn(self, pairs: list[list[list[int]]], everything: bool) -> list[list[list[int]]]:
        """An update for each full batch. Returns the pairs that are left."""
        pairs = sorted(pairs, key=lambda pair: max(map(len, pair)))
        bounds = batch_bounds(np.array([max(map(len, pair)) for pair in pairs]), self.recipe.batch_tokens)
        batches = [pairs[start:end] for start, end in pairwise(bounds)]
        left = batches.pop() if batches and not everything else []
        for index in np.random.default_rng(self.progress.update).permutation(len(batches)):
            batch = Batch(dict(zip(self.languages, map(_side, zip(*batches[index], strict=True)), strict=True)))
            self.progress.update += 1
            passes = self.trainer.prepare([batch], dict.fromkeys(self.directions, "n-n"))
            self.trainer.update(passes, self.progress.update)
        return left


def _side(sentences: Sentences) -> Side:
    numbers = np.array([sentences.index(ids) for ids in sentences])
    return Side(numbers, np.array(list(map(len, sentences))), np.concatenate(sentences), None)
