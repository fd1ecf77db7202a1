"""One update: forward and backward passes, one gradient exchange, one optimiser step."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from interlingua.errors import UserError
from interlingua.model.packing import host_tensor, mean_pool
from interlingua.model.system import System
from interlingua.model.transformer import FeedForward, PreNormProjection, ResidualProjection
from interlingua.symbols import NO_TAG
from interlingua.training.batches import Batch
from interlingua.training.hardware import Hardware
from interlingua.training.losses import ChunkLoss, contrastive_loss, softmax_residual, translation_loss
from interlingua.training.passes import Call, Pass, Routing, Schedule, Slot, lay_out, split_into_passes
from interlingua.training.statistics import CONTRASTIVE, STATISTICS, TAGGED, TOKENS
from interlingua.training.weights import Weights

if TYPE_CHECKING:
    from interlingua.config import Recipe


class Trainer:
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
        self.system, self.recipe, self.hardware, self.seed = system.to(hardware.device), recipe, hardware, seed
        self.directions, self._frozen = list(directions), frozen
        lines = len(directions) + 2  # see Routing
        # A GRU's state would lose too much in bfloat16, so there only the output layer uses it.
        layers_dtype = torch.float32 if system.shape.family == "rnn" else hardware.dtype
        self.weights = Weights(system, recipe, layers_dtype, extra=len(STATISTICS) * lines + 1)
        self._statistics = self.weights.extra[:-1].view(len(STATISTICS), lines)
        self._stop_votes = self.weights.extra[-1:]
        self._chunk_loss: ChunkLoss = softmax_residual
        if hardware.compile:
            self._compile()

    def _compile(self) -> None:
        """Only pieces whose one free dimension is the row count, so new shapes compile nothing."""
        for name, module in self.system.named_modules():
            if isinstance(module, FeedForward) or (
                isinstance(module, PreNormProjection | ResidualProjection) and "attention" in name
            ):
                module.compile(dynamic=True)
        self._chunk_loss = torch.compile(softmax_residual, dynamic=True)

    def prepare(self, batches: Sequence[Batch], schedule: Schedule) -> list[Pass]:
        """This process's share of `batches`, ready for the device. Safe to call from another thread."""
        return self.lay_out(self.share_of(batches), schedule)

    def share_of(self, batches: Sequence[Batch]) -> Sequence[Batch]:
        return batches[self.hardware.rank :: self.hardware.processes]

    def lay_out(self, batches: Sequence[Batch], schedule: Schedule) -> list[Pass]:
        system, recipe, hardware = self.system, self.recipe, self.hardware
        tags_source = system.shape.target_tag == "source"
        one_off = bool(recipe.self_training or recipe.denoising)  # made and damaged sentences have ever new lengths
        routing = Routing(schedule, self._frozen, system.starts, tags_source, bool(recipe.contrastive_weight), one_off)
        return [lay_out(group, routing, hardware.device) for group in split_into_passes(batches, hardware.pass_tokens)]

    def accumulate(self, passes: Sequence[Pass], update: int, vote_to_stop: bool = False) -> None:
        """Leave the gradient of the loss for each target token, over all processes, in the selected weights."""
        torch.manual_seed(int(np.random.SeedSequence([self.seed, update, self.hardware.rank]).generate_state(1)[0]))
        self.system.train()
        for span in self.weights.exchanged:
            span.zero_()
        self._stop_votes.fill_(vote_to_stop)
        for one in passes:
            self._run(one)
        for span in self.weights.exchanged:
            self.hardware.sum_over_processes(span)
        torch._foreach_div_(self.weights.gradients, self._statistics[TOKENS, :-1].sum())

    def update(self, passes: Sequence[Pass], update: int, vote_to_stop: bool = False) -> tuple[np.ndarray, bool]:
        """Returns the statistics [statistic, direction], and whether any process voted to stop."""
        self.accumulate(passes, update, vote_to_stop)
        gradients = self.weights.gradients
        squares = torch.stack([gradient.dot(gradient) for gradient in gradients])
        # The update's only read from the device.
        square, *extra = torch.cat([squares.sum(0, keepdim=True), self.weights.extra]).tolist()
        statistics = np.reshape(extra[:-1], self._statistics.shape)[:, :-1]
        if not (math.isfinite(square) and np.isfinite(statistics).all()):
            raise UserError(
                f"update {update}: the loss or its gradient is not finite, so it was neither applied nor saved; "
                "lower training.learning_rate or set training.clip_norm"
            )
        if 0 < self.recipe.clip_norm < math.sqrt(square):
            torch._foreach_mul_(gradients, self.recipe.clip_norm / math.sqrt(square))
        self.weights.step(update)
        return statistics[:, :-1], extra[-1] > 0

    @torch.no_grad()
    def measure(self, batches: Sequence[Batch]) -> np.ndarray:
        """The statistics of `batches`, without dropout."""
        self.system.eval()
        self._statistics.zero_()
        for one in self.prepare(batches, dict.fromkeys(self.directions, "n-n")):
            self._run(one)
        self.hardware.sum_over_processes(self._statistics)
        return self._statistics[:, :-2].double().cpu().numpy()

    def _run(self, one: Pass) -> None:
        """Encoders forward; each decoder forward and backward in turn; encoders backward.

        The graph is cut at the encoders' outputs, so only one decoder's activations are alive.
        """
        outputs: dict[Slot, Tensor] = {}
        side_losses = []
        for call in one.encoders:
            lang, frozen, into = call.module
            language = self.system.language(lang)
            with _frozen(language, frozen):
                states = language.encode(call.inputs, call.packing, self.system.language(into) if into else None)
            filler = call.packing.rows - call.packing.tokens
            outputs |= zip(call.slots, states.split([*call.sizes, filler]), strict=False)
            if call.labels is not None and (head := self.system.pos_head(lang)):
                with _frozen(head, frozen):
                    side_losses.append(self.recipe.pos_weight * self._pos_loss(head(states), call))
        if self.recipe.contrastive_weight:
            by_side = {(slot.batch, slot.encoder.lang): states for slot, states in outputs.items()}
            for index, batch in enumerate(one.batches):
                if not batch.noised:
                    states_by_lang = {lang: by_side[index, lang] for lang in list(batch.sides)[:2]}
                    side_losses.append(self.recipe.contrastive_weight * self._contrastive_loss(batch, states_by_lang))

        cut = {slot: states.detach().requires_grad_(states.requires_grad) for slot, states in outputs.items()}
        for call in one.decoders:
            self._decode(call, [cut[slot] for slot in call.slots])
        roots = [(outputs[slot], states.grad) for slot, states in cut.items() if states.grad is not None]
        roots += [(loss, torch.ones_like(loss)) for loss in side_losses if loss.requires_grad]
        if roots:
            tensors, gradients = zip(*roots, strict=True)
            torch.autograd.backward(tensors, gradients)

    def _decode(self, call: Call, sources: list[Tensor]) -> None:
        assert call.source is not None
        assert call.labels is not None
        language, packing = self.system.language(call.module.lang), call.packing
        filler = sources[0].new_zeros(call.source.rows - call.source.tokens, sources[0].shape[1])
        with _frozen(language, call.module.frozen):
            states = language.decode(call.inputs, packing, torch.cat([*sources, filler]), call.source)
            states = states.to(self.hardware.dtype)
            weight = language.output_weight
            loss, nll, gradient = translation_loss(
                states,
                weight,
                packing.send(call.labels),
                packing.tokens,
                self.recipe.label_smoothing,
                weight.grad if weight.requires_grad and states.requires_grad else None,
                self._chunk_loss,
            )
        if gradient is not None:
            states.backward(gradient)
        self._count(call, TOKENS, torch.ones_like(loss), loss, nll)

    def _pos_loss(self, logits: Tensor, call: Call) -> Tensor:
        assert call.labels is not None
        tags = call.packing.send(call.labels)
        losses = functional.cross_entropy(logits.float(), tags, ignore_index=NO_TAG, reduction="none")
        self._count(call, TAGGED, (tags != NO_TAG).float(), losses.detach())
        return losses.sum()

    def _contrastive_loss(self, batch: Batch, states_by_lang: dict[str, Tensor]) -> Tensor:
        """Counted once for each of the batch's target tokens, as the update divides by those."""
        device, sides = self.hardware.device, [batch.sides[lang] for lang in states_by_lang]
        described = np.array([[side.lengths for side in sides], [side.sentences for side in sides]], dtype=np.int64)
        lengths, sentences = host_tensor(described, device).to(device, non_blocking=True)
        first, second = map(mean_pool, states_by_lang.values(), lengths)
        loss = contrastive_loss(first, second, sentences, self.recipe.contrastive_temperature)
        tokens = 0
        for source, target in batch.routes or permutations(states_by_lang, 2):
            if (direction := f"{source}-{target}") in self.directions:
                tokens += (count := len(batch.sides[target].ids))
                self._statistics[CONTRASTIVE, self.directions.index(direction)].add_(loss.detach(), alpha=count)
        return loss * tokens

    def _count(self, call: Call, first: int, *values: Tensor) -> None:
        lines = call.packing.send(call.directions)
        for statistic, value in enumerate(values, first):
            self._statistics[statistic].index_add_(0, lines, value)


@contextmanager
def _frozen(module: nn.Module, frozen: bool) -> Iterator[None]:
    """No dropout and no parameter gradients inside; gradients still flow through to the input."""
    if not frozen:
        yield
        return
    trained = [parameter for parameter in module.parameters() if parameter.requires_grad]
    was_training = module.training
    module.eval().requires_grad_(False)
    try:
        yield
    finally:
        module.train(was_training)
        for parameter in trained:
            parameter.requires_grad_(True)
