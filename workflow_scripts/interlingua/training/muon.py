"""Muon, as in torch.optim with `match_rms_adamw`, but on all matrices of one shape at once.

One by one, a model's hundreds of small matrices cost half as much again as the rest of an update.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from interlingua.files import chunks

NEWTON_SCHULZ_STEPS, COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Sequence[Tensor], momentum: float, weight_decay: float, dtype: torch.dtype, stack: int
    ) -> None:
        """It works on about `stack` numbers at a time."""
        super().__init__(matrices, {"lr": 0.0})
        self._momentum, self._weight_decay, self._dtype, self._stack = momentum, weight_decay, dtype, stack

    def _stacks(self) -> Iterator[list[Tensor]]:
        by_shape = defaultdict(list)
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        for own in by_shape.values():
            yield from chunks(own, max(1, self._stack // own[0].numel()))

    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for matrices in self._stacks():
            directions = matrices[0].new_empty(len(matrices), *matrices[0].shape)
            for matrix, direction in zip(matrices, directions, strict=True):
                assert matrix.grad is not None
                if not (state := self.state[matrix]):
                    state["momentum_buffer"] = torch.zeros_like(matrix)
                momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - self._momentum)
                torch.lerp(matrix.grad, momentum, self._momentum, out=direction)
            directions /= torch.linalg.matrix_norm(directions, keepdim=True).clamp_min(1e-7)
            directions.copy_(orthogonalised(directions.to(self._dtype)))
            if self._weight_decay:
                torch._foreach_mul_(matrices, 1 - rate * self._weight_decay)
            torch._foreach_add_(matrices, directions.unbind(), alpha=-rate * 0.2 * max(matrices[0].shape) ** 0.5)


def orthogonalised(x: Tensor) -> Tensor:
    """[matrices, rows, columns] of norm one, with every singular value brought close to one."""
    a, b, c = COEFFICIENTS
    tall = x.shape[1] > x.shape[2]
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x.mT @ x if tall else x @ x.mT
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        x = x @ factor if tall else factor @ x
    return x
