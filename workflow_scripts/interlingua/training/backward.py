"""One pass, forward and backward: the losses of its batches, their statistics and their gradients."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import torch
import torch.fx.experimental._config
from torch import Tensor, nn
from torch.nn import functional

from interlingua.model.packing import host_tensor, mean_pool
from interlingua.model.system import System
from interlingua.model.transformer import Run, run_layer
from interlingua.symbols import NO_TAG
from interlingua.training.batches import Batch
from interlingua.training.exchange import stages_of
from interlingua.training.hardware import Hardware
from interlingua.training.losses import ChunkLoss, contrastive_loss, softmax_residual, translation_loss
from interlingua.training.passes import Call, Pass, Slot
from interlingua.training.statistics import CONTRASTIVE, TAGGED, TOKENS
from interlingua.training.weights import Weights

if TYPE_CHECKING:
    from interlingua.config import Recipe


class PassRunner:
    """It adds to `statistics` [statistic, line], and to the gradients in `weights` those of `scale` times the loss."""

    def __init__(
        self, weights: Weights, recipe: Recipe, directions: Sequence[str], hardware: Hardware, statistics: Tensor
    ) -> None:
        self._system: System = weights.system
        self._weights, self._recipe, self._directions = weights, recipe, directions
        self._hardware, self._statistics = hardware, statistics
        self._run_layer: Run = run_layer
        self._chunk_loss: ChunkLoss = softmax_residual
        if hardware.compile:
            # Sizes that happen to be equal in the first pass must not be taken as always equal.
            torch.fx.experimental._config.use_duck_shape = False
            self._chunk_loss = torch.compile(softmax_residual, fullgraph=True, dynamic=True)
            if hardware.kernels.attention != "padded" and self._system.shape.family != "rnn":
                self._run_layer = torch.compile(run_layer, fullgraph=True, dynamic=True)

    def run(self, one: Pass, scale: float = 1.0, stage_ended: Callable[[], None] | None = None) -> None:
        """Encoders forward; each decoder forward and backward in turn; each encoder backward.

        The graph is cut at the encoders' outputs, so only one decoder's activations are alive.
        """
        outputs: dict[Slot, Tensor] = {}
        pos_losses = {call.module: self._encode(call, outputs) for call in one.encoders}
        # Compiled decoders always pass a gradient back, or a frozen encoder would make them compile again.
        always = self._run_layer is not run_layer and torch.is_grad_enabled()
        cut = {slot: own.detach().requires_grad_(own.requires_grad or always) for slot, own in outputs.items()}
        if self._recipe.contrastive_weight:
            self._contrast(one.batches, cut, scale)
        for lang, decodes in stages_of(self._system):
            for call in one.decoders if decodes else one.encoders:
                if call.module.lang != lang:
                    continue
                if decodes:
                    self._decode(call, [cut[slot] for slot in call.slots], scale)
                    continue
                roots = [(outputs.pop(slot), cut.pop(slot).grad) for slot in call.slots]
                if (loss := pos_losses.pop(call.module)) is not None:
                    roots.append((loss, torch.full_like(loss, scale * self._recipe.pos_weight)))
                if roots := [(own, gradient) for own, gradient in roots if own.requires_grad and gradient is not None]:
                    tensors, gradients = zip(*roots, strict=True)
                    torch.autograd.backward(tensors, gradients)
            if stage_ended:
                stage_ended()

    def _layers(self, call: Call) -> Run:
        """Validation and frozen modules run eagerly, so that nothing compiles after the first update."""
        return self._run_layer if torch.is_grad_enabled() and not call.module.frozen else run_layer

    def _encode(self, call: Call, outputs: dict[Slot, Tensor]) -> Tensor | None:
        """Returns the POS loss, if there is one."""
        (lang, frozen, into), system = call.module, self._system
        with _frozen(language := system.language(lang), frozen):
            target = system.language(into) if into else None
            states = language.encode(call.inputs, call.packing, target, self._layers(call))
        outputs |= zip(call.slots, states.split([*call.sizes, call.packing.rows - call.packing.tokens]), strict=False)
        if call.labels is None or not (head := system.pos_head(lang)):
            return None
        with _frozen(head, frozen):
            logits, tags = head(states), call.packing.send(call.labels)
        losses = functional.cross_entropy(logits.float(), tags, ignore_index=NO_TAG, reduction="none")
        self._count(call, TAGGED, (tags != NO_TAG).float(), losses.detach())
        return losses.sum()

    def _decode(self, call: Call, sources: list[Tensor], scale: float) -> None:
        assert call.source is not None
        assert call.labels is not None
        language, packing = self._system.language(call.module.lang), call.packing
        filler = sources[0].new_zeros(call.source.rows - call.source.tokens, sources[0].shape[1])
        with _frozen(language, call.module.frozen):
            memory = torch.cat([*sources, filler])
            states = language.decode(call.inputs, packing, memory, call.source, self._layers(call))
            states = states.to(self._hardware.dtype)
            weight = language.output_weight
            loss, nll, gradient = translation_loss(
                states,
                weight,
                packing.send(call.labels),
                packing.tokens,
                self._recipe.label_smoothing,
                self._hardware.kernels.chunk_logits,
                self._weights.gradient_of(weight) if weight.requires_grad and states.requires_grad else None,
                scale,
                self._chunk_loss,
            )
        if gradient is not None:
            states.backward(gradient)
        self._count(call, TOKENS, torch.ones_like(loss), loss, nll)

    def _contrast(self, batches: Sequence[Batch], states: dict[Slot, Tensor], scale: float) -> None:
        by_side = {(slot.batch, slot.encoder.lang): own for slot, own in states.items()}
        losses = [
            self._contrastive_loss(batch, {lang: by_side[index, lang] for lang in list(batch.sides)[:2]})
            for index, batch in enumerate(batches)
            if not batch.noised
        ]
        if losses and (total := torch.stack(losses).sum()).requires_grad:
            total.backward(torch.full_like(total, scale * self._recipe.contrastive_weight))

    def _contrastive_loss(self, batch: Batch, states_by_lang: dict[str, Tensor]) -> Tensor:
        """Counted once for each of the batch's target tokens, as the update divides by those."""
        device, sides = self._hardware.device, [batch.sides[lang] for lang in states_by_lang]
        described = np.array([[side.lengths for side in sides], [side.sentences for side in sides]], dtype=np.int64)
        lengths, sentences = host_tensor(described, device).to(device, non_blocking=True)
        first, second = map(mean_pool, states_by_lang.values(), lengths)
        recipe = self._recipe
        loss = contrastive_loss(first, second, sentences, recipe.contrastive_temperature, recipe.contrastive_margin)
        tokens = 0
        for source, target in batch.routes or permutations(states_by_lang, 2):
            if (direction := f"{source}-{target}") in self._directions:
                tokens += (count := len(batch.sides[target].ids))
                self._statistics[CONTRASTIVE, self._directions.index(direction)].add_(loss.detach(), alpha=count)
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
