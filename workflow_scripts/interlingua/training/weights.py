"""Float32 master weights, the working copy that the layers read, and the optimiser between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from interlingua.model.system import System
from interlingua.training.exchange import stages_of, touched_by
from interlingua.training.hardware import Kernels
from interlingua.training.muon import Muon

if TYPE_CHECKING:
    from interlingua.config import Recipe

AVERAGE = "running_average"


def learning_rate(recipe: Recipe, update: int) -> float:
    """fairseq's inverse_sqrt, for update 1, 2, ...; then a linear fall to zero, if one is set."""
    done = update - 1
    if done < recipe.warmup_updates:
        start = recipe.warmup_start
        return start + (recipe.learning_rate - start) * done / recipe.warmup_updates
    if recipe.decay_until:
        left = (recipe.decay_until - done) / (recipe.decay_until - recipe.warmup_updates)
        return recipe.learning_rate * max(0.0, left)
    return recipe.learning_rate * (recipe.warmup_updates / done) ** 0.5


class Weights:
    """Casts once an update, not once a use as autocast would. Gradients add up in float32.

    All gradients are views of `exchange`, which ends in `extra` further numbers, so that its
    spans carry everything that processes must share. An update of some languages touches only their spans.
    """

    def __init__(self, system: System, recipe: Recipe, dtype: torch.dtype, kernels: Kernels, extra: int) -> None:
        self.system, self.recipe = system, recipe
        parameters = system.weights()
        self.masters = {name: parameter.detach() for name, parameter in parameters.items()}
        self.trained = [name for name, parameter in parameters.items() if parameter.requires_grad]
        sizes = [parameters[name].numel() for name in self.trained]
        self.exchange = next(system.parameters()).new_zeros(sum(sizes) + extra)
        self.gradient, self.extra = self.exchange.split([sum(sizes), extra])
        self._averages = {name: self.masters[name].clone() for name in self.trained if recipe.running_average}

        kinds = (nn.Linear, nn.LayerNorm) if kernels.half_precision_norms else (nn.Linear,)
        self._casts: dict[str, Tensor] = {}
        self._names: dict[Tensor, str] = {parameter: name for name, parameter in parameters.items()}
        for module in system.modules():
            if isinstance(module, nn.Embedding):
                module.sparse = kernels.sparse_embeddings
            if isinstance(module, kinds) and dtype != torch.float32:
                for parameter in module.parameters():
                    self._casts[self._names[parameter]] = parameter.data = parameter.data.to(dtype)
        self._views: dict[str, Tensor] = {}
        for name, gradient in zip(self.trained, self.gradient.split(sizes), strict=True):
            self._views[name] = view = gradient.view_as(parameter := parameters[name])
            if name in self._casts:  # the compiler refuses a weight whose gradient has another type
                parameter.register_post_accumulate_grad_hook(partial(_move_gradient, view))
            else:
                parameter.grad = view
        self.optimizers = self._optimizers(dtype, kernels)
        self._names_of = {lang: system.weights([lang]).keys() for lang in system.languages}
        self._stages = len(stages := stages_of(system))
        self._last_stage = {
            self._names[weight]: number for number, stage in enumerate(stages) for weight in touched_by(stage, system)
        }
        self._languages: set[str] = set()
        self.select(system.languages)

    def gradient_of(self, parameter: Tensor) -> Tensor:
        return self._views[self._names[parameter]]

    def select(self, languages: Iterable[str]) -> None:
        """The next updates are theirs. Other weights and their moments stand still, and cost nothing."""
        if (chosen := set(languages)) == self._languages:
            return
        used = set[str]().union(*(self._names_of[lang] for lang in chosen))
        self._languages, self._selected = chosen, [name for name in self.trained if name in used]
        for name in self.trained:
            self.masters[name].grad = self._views[name] if name in used else None
        self.gradients = self._spans([self._views[name] for name in self._selected])
        by_stage: list[list[Tensor]] = [[] for _ in range(self._stages + 1)]
        for name in self._selected:
            by_stage[self._last_stage.get(name, -1)].append(self._views[name])
        by_stage[-1].append(self.extra)
        self.exchange_plan = list(map(self._spans, by_stage))

    def clear_gradients(self) -> None:
        torch._foreach_zero_([*self.gradients, self.extra])

    def _spans(self, views: list[Tensor]) -> list[Tensor]:
        """The fewest slices of `exchange` that cover them."""
        bounds: list[int] = []
        for view in views:
            start = int(view.storage_offset())
            if bounds and bounds[-1] == start:
                bounds[-1] += view.numel()
            else:
                bounds += [start, start + view.numel()]
        return [self.exchange[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]

    def _optimizers(self, dtype: torch.dtype, kernels: Kernels) -> list[torch.optim.Optimizer]:
        recipe = self.recipe
        by_muon = {
            name
            for name in self.trained
            if recipe.optimizer == "muon" and ".layers." in name and self.masters[name].ndim == 2
        }
        optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(
                [self.masters[name] for name in self.trained if name not in by_muon],
                betas=recipe.adam_betas,
                weight_decay=recipe.weight_decay,
                fused=True,
            )
        ]
        if by_muon:
            matrices = [self.masters[name] for name in self.trained if name in by_muon]
            optimizers.append(Muon(matrices, recipe.adam_betas[0], recipe.weight_decay, dtype, kernels.muon_stack))
        return optimizers

    def step(self, update: int) -> None:
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = learning_rate(self.recipe, update)
            optimizer.step()
        self._refresh(self._selected)
        if self._averages and self._selected:
            # The window grows with the training, so that it need not know its own length.
            rate = 1 / (1 + self.recipe.running_average * (update - 1))
            averages, masters = ([own[name] for name in self._selected] for own in (self._averages, self.masters))
            torch._foreach_lerp_(averages, masters, rate)

    @contextmanager
    def published(self) -> Iterator[None]:
        """Inside, the layers read the running average, if there is one."""
        self._swap_averages()
        try:
            yield
        finally:
            self._swap_averages()

    def _swap_averages(self) -> None:
        for name, average in self._averages.items():
            latest = self.masters[name].clone()
            self.masters[name].copy_(average)
            average.copy_(latest)
        self._refresh(self._averages)

    def _refresh(self, names: Iterable[str]) -> None:
        if cast := [name for name in names if name in self._casts]:
            torch._foreach_copy_([self._casts[name] for name in cast], [self.masters[name] for name in cast])

    def arrays(self) -> dict[str, np.ndarray]:
        """A copy of the weights to publish."""
        return _on_host(self.masters | self._averages)

    def state(self) -> dict[str, np.ndarray]:
        """A copy of the weights under their own names, and of the moments and averages under `<name>:<moment>`."""
        tensors = self.masters | {f"{name}:{AVERAGE}": average for name, average in self._averages.items()}
        for optimizer in self.optimizers:
            for name, master in self.masters.items():
                tensors |= {f"{name}:{key}": moment for key, moment in optimizer.state.get(master, {}).items()}
        return _on_host(tensors)

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        owners = {p: optimizer for optimizer in self.optimizers for p in optimizer.param_groups[0]["params"]}
        for key, array in arrays.items():
            name, _, moment = key.partition(":")
            master = self.masters[name]
            if moment == AVERAGE:
                self._averages[name].copy_(torch.from_numpy(array))
            elif moment:
                owners[master].state[master][moment] = torch.from_numpy(array).to(master.device, copy=True)
            else:
                master.copy_(torch.from_numpy(array))
        self._refresh(self.masters)


def _move_gradient(total: Tensor, parameter: Tensor) -> None:
    if parameter.grad is not None:
        total.add_(parameter.grad)
        parameter.grad = None


def _on_host(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in tensors.items()}
