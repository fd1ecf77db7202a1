"""All batches of an update: parallel text, a third language for self-training, and text to denoise."""

import logging

import numpy as np

from interlingua.config import pairs_of
from interlingua.training.batches import Batch
from interlingua.training.denoising import with_noise
from interlingua.training.sampling import Sampler, batches_per_update
from interlingua.training.self_training import SelfTraining
from interlingua.training.task import Task

log = logging.getLogger(__name__)


class Updates:
    def __init__(self, task: Task) -> None:
        self._recipe, self._seed = (recipe := task.variant.training), task.seed
        count = batches_per_update(recipe, len(pairs_of(task.directions)))
        self._parallel = Sampler(task.bitexts(), recipe.sampling, count)
        self._self_training = SelfTraining(task.all_directions, task.frozen, recipe.self_training, task.seed)
        self._plain = None
        if recipe.denoising:
            by_size = "auto" if isinstance(recipe.sampling, dict) else recipe.sampling
            self._plain = Sampler(
                task.data.plain_texts(task.seed, task.denoised), by_size, max(1, round(recipe.denoising * count))
            )

    def log_shares(self) -> None:
        pairs = [(own.languages[0], own.languages[1]) for own in self._parallel.bitexts]
        if self._recipe.self_training and not any(map(self._self_training.choices, pairs)):
            log.warning("training.self_training does nothing: no untrained direction can be reached through a pivot")
        for sampler in filter(None, (self._parallel, self._plain)):
            for own, share in zip(sampler.bitexts, sampler.shares, strict=True):
                name = f"{'-'.join(own.routes[0])} alone" if own.routes else "-".join(own.languages)
                epoch = len(own) / (share * sampler.per_update)
                log.info(
                    "%s: %s lines, %.1f%% of batches, an epoch in %.0f updates", name, len(own.rows), 100 * share, epoch
                )

    def batches(self, update: int) -> list[Batch]:
        recipe, batches = self._recipe, self._parallel.batches(update)
        if recipe.self_training and update > recipe.self_training_start:
            batches = self._self_training.choose(batches, update)
        if self._plain:
            random = np.random.default_rng([self._seed, update, 1])
            noise = recipe.denoising_drop, recipe.denoising_shuffle
            batches += [with_noise(batch, *noise, random) for batch in self._plain.batches(update)]
        return batches
