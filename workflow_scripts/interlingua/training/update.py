"""One update: forward and backward passes, one gradient exchange, one optimiser step."""

from __future__ import annotations

import logging
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch

from interlingua.errors import UserError
from interlingua.model.system import System
from interlingua.training.backward import PassRunner
from interlingua.training.batches import Batch
from interlingua.training.exchange import Exchange
from interlingua.training.hardware import Hardware
from interlingua.training.passes import Pass, Routing, Schedule, lay_out, split_into_passes
from interlingua.training.statistics import STATISTICS, TOKENS
from interlingua.training.weights import Weights

if TYPE_CHECKING:
    from interlingua.config import Recipe

log = logging.getLogger(__name__)

# For float16: the loss is multiplied by a scale, which halves at each overflow and doubles now and then.
FIRST_SCALE, LOWEST_SCALE, HIGHEST_SCALE, SCALE_DOUBLES_EVERY = 2.0**7, 2.0**-13, 2.0**15, 256
STOP, REPEAT = range(2)  # what a process can vote for


class Trainer:
    """An update that runs out of memory, fails to compile or overflows float16 is repeated by all processes."""

    def __init__(
        self,
        system: System,
        recipe: Recipe,
        directions: Sequence[str],
        hardware: Hardware,
        seed: int,
        frozen: Collection[str] = (),
    ) -> None:
        """`frozen` languages get no dropout. They are those of a base model, whose weights need no gradient."""
        self.system, self.recipe, self.seed = system.to(hardware.device), recipe, seed
        self.directions, self._frozen = list(directions), frozen
        lines = len(directions) + 2  # see Routing
        # A GRU's state would lose too much in half precision, so there only the output layer uses it.
        layers_dtype = torch.float32 if system.shape.family == "rnn" else hardware.dtype
        self.weights = Weights(system, recipe, layers_dtype, hardware.kernels, extra=len(STATISTICS) * lines + 2)
        self._statistics = self.weights.extra[:-2].view(len(STATISTICS), lines)
        self._votes = self.weights.extra[-2:]
        self.loss_scale = FIRST_SCALE if hardware.dtype == torch.float16 else 1.0
        self._use(hardware)

    def _use(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self._runner = PassRunner(self.weights, self.recipe, self.directions, hardware, self._statistics)

    def prepare(self, batches: Sequence[Batch], schedule: Schedule) -> list[Pass]:
        """This process's share of `batches`, ready for the device. Safe to call from another thread."""
        return self.lay_out(self.share_of(batches), schedule)

    def share_of(self, batches: Sequence[Batch]) -> Sequence[Batch]:
        return batches[self.hardware.rank :: self.hardware.processes]

    def lay_out(self, batches: Sequence[Batch], schedule: Schedule) -> list[Pass]:
        system, hardware, contrasts = self.system, self.hardware, bool(self.recipe.contrastive_weight)
        routing = Routing(schedule, self._frozen, system.starts, system.shape.target_tag == "source", contrasts)
        groups = split_into_passes(batches, hardware.pass_tokens)
        return [lay_out(group, routing, hardware.device, hardware.kernels.attention) for group in groups]

    def accumulate(self, passes: Sequence[Pass], update: int, vote_to_stop: bool = False) -> None:
        """Leave the gradient of the loss for each target token, over all processes, in the selected weights."""
        torch.manual_seed(int(np.random.SeedSequence([self.seed, update, self.hardware.rank]).generate_state(1)[0]))
        self.system.train()
        self.weights.clear_gradients()
        self._votes[STOP].fill_(vote_to_stop)
        exchange = Exchange(self.weights.exchange_plan, self.hardware.processes)
        passes = [part for one in passes for part in self._fitting(one)]
        for one in passes:
            try:
                self._runner.run(one, self.loss_scale, exchange.stage_ended if one is passes[-1] else None)
            except Exception as error:
                self._adapt(error, one, update)
                self._votes[REPEAT].fill_(1)
                break
        exchange.finish()
        torch._foreach_div_(self.weights.gradients, self._statistics[TOKENS, :-1].sum() * self.loss_scale)

    def _fitting(self, one: Pass) -> list[Pass]:
        """It may have been laid out before the passes shrank."""
        return [one] if one.tokens <= self.hardware.pass_tokens else self.lay_out(one.batches, one.schedule)

    def _adapt(self, error: Exception, one: Pass, update: int) -> None:
        """Change the hardware's settings so that the pass can succeed, or raise."""
        if isinstance(error, torch.OutOfMemoryError):
            if len(one.batches) == 1:
                raise UserError(
                    f"update {update}: one batch of {one.tokens:,} tokens does not fit in the GPU's memory. Free the "
                    "card, or halve training.batch_tokens and double training.batches_per_pair"
                ) from None
            self.hardware = replace(self.hardware, pass_tokens=one.tokens * 2 // 3)
            log.warning("out of GPU memory; update %s starts again in passes of %s tokens", update, one.tokens * 2 // 3)
        elif self.hardware.compile:  # a fault that is not the compiler's will come again
            cause = str(error).strip().partition("\n")[0]
            log.warning("compiling failed, so training goes on in eager mode, which is slower: %s", cause)
            self._use(replace(self.hardware, compile=False))
        else:
            raise error

    def update(self, passes: Sequence[Pass], update: int, vote_to_stop: bool = False) -> tuple[np.ndarray, bool]:
        """Returns the statistics [statistic, direction], and whether any process voted to stop."""
        gradients, scaled = self.weights.gradients, self.hardware.dtype == torch.float16
        if scaled and update % SCALE_DOUBLES_EVERY == 0:
            self.loss_scale = min(2 * self.loss_scale, HIGHEST_SCALE)
        while True:
            self.accumulate(passes, update, vote_to_stop)
            squares = torch.stack([gradient.dot(gradient) for gradient in gradients])
            # The update's only read from the device.
            square, *extra, stop, repeat = torch.cat([squares.sum(0, keepdim=True), self.weights.extra]).tolist()
            statistics = np.reshape(extra, self._statistics.shape)[:, :-1]
            if repeat:
                continue
            if math.isfinite(square) and np.isfinite(statistics).all():
                break
            if not (scaled and np.isfinite(statistics).all() and self.loss_scale > LOWEST_SCALE):
                raise UserError(
                    f"update {update}: the loss or its gradient is not finite, so it was neither applied nor saved; "
                    "lower training.learning_rate or set training.clip_norm" + ", or compute.precision: fp32" * scaled
                )
            self.loss_scale /= 2
        if 0 < self.recipe.clip_norm < math.sqrt(square):
            torch._foreach_mul_(gradients, self.recipe.clip_norm / math.sqrt(square))
        self.weights.step(update)
        return statistics[:, :-1], stop > 0

    @torch.no_grad()
    def measure(self, batches: Sequence[Batch]) -> np.ndarray:
        """The statistics of `batches`, without dropout, under the weights that would be published."""
        self.system.eval()
        self._statistics.zero_()
        with self.weights.published():
            for one in self.prepare(batches, dict.fromkeys(self.directions, "n-n")):
                self._runner.run(one)
        self.hardware.sum_over_processes(self._statistics)
        return self._statistics[:, :-2].double().cpu().numpy()
