"""The translation loss, fused with the output layer and its gradient; and the contrastive loss."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

MIN_CHUNK_ROWS = 512

ChunkLoss = Callable[[Tensor, Tensor, float, Tensor | None], tuple[Tensor, Tensor]]


def softmax_residual(
    logits: Tensor, targets: Tensor, target_mass: float, scale: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The probabilities less `target_mass` at each target, times `scale`; and the targets' probabilities."""
    if scale is not None:  # most probabilities are too small for float16 until they are scaled
        probabilities = logits.softmax(-1, dtype=torch.float32)
    elif torch.compiler.is_compiling():
        probabilities = logits.softmax(-1)
    else:  # reuse the logits' memory while it is in the cache
        probabilities = torch.softmax(logits, -1, out=logits)
    cells = torch.arange(len(targets), device=targets.device), targets
    chosen = probabilities[cells]
    if torch.compiler.is_compiling():  # this form joins the softmax's own kernel
        words = torch.arange(logits.shape[1], device=targets.device)
        probabilities = probabilities - target_mass * (words == targets[:, None])
    else:
        probabilities[cells] = chosen - target_mass  # scatter_ would copy all of a bfloat16 matrix
    return (probabilities if scale is None else probabilities.mul_(scale)).to(logits.dtype), chosen


@torch.no_grad()
def translation_loss(
    states: Tensor,
    weight: Tensor,
    targets: Tensor,
    tokens: int,
    smoothing: float,
    chunk_logits: int,
    weight_gradient: Tensor | None = None,
    scale: float = 1.0,
    chunk_loss: ChunkLoss = softmax_residual,
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Label-smoothed cross entropy of `states @ weight.T` over the first `tokens` rows.

    Returns each row's smoothed loss and negative log-likelihood, and the gradient of the summed
    loss for `states` if they require one. The gradient for `weight` is added to `weight_gradient`.
    In float16, both gradients are multiplied by `scale`.

    Smoothing puts `uniform` on every word. That constant's share of the loss and of both gradients
    has a closed form, so the logits are read only once, by the softmax.
    """
    vocabulary = len(weight)
    uniform = smoothing / (vocabulary - 1)
    target_mass = 1 - smoothing - uniform
    weight = weight.to(states.dtype)
    weight_sum = weight.sum(0, dtype=torch.float32)
    step = max(MIN_CHUNK_ROWS, chunk_logits // vocabulary // 64 * 64)
    state_gradient = torch.empty_like(states) if states.requires_grad else None
    if state_gradient is None and weight_gradient is None:
        return *_exact_loss(states, weight, targets, uniform, target_mass, step), None
    chosen = states.new_empty(len(states), dtype=torch.float32)
    # As a tensor, so that a new scale compiles nothing.
    factor = chosen.new_full((), scale) if states.dtype == torch.float16 else None
    logits, accumulated = states.new_empty(min(step, len(states)), vocabulary), None
    for start in range(0, len(states), step):
        rows = slice(start, start + step)
        own = torch.mm(states[rows], weight.T, out=logits[: len(states) - start])
        residual, chosen[rows] = chunk_loss(own.detach(), targets[rows].detach(), target_mass, factor)
        residual[max(0, tokens - start) :].zero_()
        if state_gradient is not None:
            torch.mm(residual, weight, out=state_gradient[rows])
        if weight_gradient is not None:
            if accumulated is None:
                accumulated = residual.T @ states[rows]
            else:
                accumulated.addmm_(residual.T, states[rows])

    precise = states.float()
    if state_gradient is not None:
        state_gradient[:tokens] -= (scale * uniform * weight_sum).to(states.dtype)
    if weight_gradient is not None and accumulated is not None:
        weight_gradient.add_(accumulated).sub_(scale * uniform * precise[:tokens].sum(0))
    nll = -chosen.clamp_min(torch.finfo(torch.float32).tiny).log()
    log_partition = torch.linalg.vecdot(precise, weight.index_select(0, targets).float()) + nll
    # Where a target's probability has underflowed, both terms come out too low. No true value is below this bound.
    all_words = (vocabulary * log_partition - precise @ weight_sum).clamp_min(vocabulary * math.log(vocabulary))
    return target_mass * nll + uniform * all_words, nll, state_gradient


def _exact_loss(
    states: Tensor, weight: Tensor, targets: Tensor, uniform: float, mass: float, step: int
) -> tuple[Tensor, Tensor]:
    """For validation: from log-probabilities, which do not underflow however wrong the model is."""
    loss, nll = states.new_empty(2, len(states), dtype=torch.float32)
    for start in range(0, len(states), step):
        rows = slice(start, start + step)
        odds = (states[rows] @ weight.T).log_softmax(-1, dtype=torch.float32)
        nll[rows] = -odds.gather(1, targets[rows, None])[:, 0]
        loss[rows] = mass * nll[rows] - uniform * odds.sum(1)
    return loss, nll


def contrastive_loss(first: Tensor, second: Tensor, sentences: Tensor, temperature: float, margin: float = 0) -> Tensor:
    """Mean cross entropy of picking each sentence's translation out of its batch, both ways.

    `sentences` [2, rows] numbers each side's texts. Rows that share a text on either side are
    translations of each other too, so they are no negatives. A translation's cosine counts as lower by `margin`.
    """
    cosines = functional.normalize(first) @ functional.normalize(second).T
    cosines.diagonal().sub_(margin)
    logits = cosines / temperature
    twins = (sentences[:, :, None] == sentences[:, None, :]).any(0).fill_diagonal_(False)
    logits = logits.masked_fill(twins, -torch.inf)
    return -(logits.log_softmax(0).diagonal().mean() + logits.log_softmax(1).diagonal().mean()) / 2
