"""Float32 master weights, the working copy that the layers read, and the optimiser between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from interlingua.model.system import System
from interlingua.training.muon import Muon

if TYPE_CHECKING:
    from interlingua.config import Recipe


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

    All gradients are views of `exchange`, which ends in `extra` further numbers, so that one
    all-reduce carries everything that processes must share. An update of some languages touches only their spans.
    """

    def __init__(self, system: System, recipe: Recipe, dtype: torch.dtype, extra: int) -> None:
        self.recipe = recipe
        parameters = system.weights()
        self.masters = {name: parameter.detach() for name, parameter in parameters.items()}
        self.trained = [name for name, parameter in parameters.items() if parameter.requires_grad]
        sizes = [parameters[name].numel() for name in self.trained]
        self.exchange = next(system.parameters()).new_zeros(sum(sizes) + extra)
        self.gradient, self.extra = self.exchange.split([sum(sizes), extra])

        # The CPU's layer norm takes float32 parameters, and sums their gradient badly in bfloat16.
        kinds = (nn.Linear, nn.LayerNorm) if self.exchange.is_cuda else (nn.Linear,)
        self._casts: dict[str, Tensor] = {}
        names = {parameter: name for name, parameter in parameters.items()}
        for module in system.modules():
            if isinstance(module, kinds) and dtype != torch.float32:
                for parameter in module.parameters():
                    self._casts[names[parameter]] = parameter.data = parameter.data.to(dtype)
        self._views: dict[str, Tensor] = {}
        for name, gradient in zip(self.trained, self.gradient.split(sizes), strict=True):
            parameters[name].grad_dtype = torch.float32
            parameters[name].grad = self._views[name] = gradient.view_as(parameters[name])
        self.optimizers = self._optimizers(dtype)
        self._names_of = {lang: system.weights([lang]).keys() for lang in system.languages}
        self._languages: set[str] = set()
        self.select(system.languages)

    def select(self, languages: Iterable[str]) -> None:
        """The next updates are theirs. Other weights and their moments stand still, and cost nothing."""
        if (chosen := set(languages)) == self._languages:
            return
        used = set[str]().union(*(self._names_of[lang] for lang in chosen))
        self._languages, self._selected = chosen, [name for name in self.trained if name in used]
        for name in self.trained:
            self.masters[name].grad = self._views[name] if name in used else None
        views = [self._views[name] for name in self._selected]
        self.gradients, self.exchanged = self._spans(views), self._spans([*views, self.extra])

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

    def _optimizers(self, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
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
            optimizers.append(Muon(matrices, recipe.adam_betas[0], recipe.weight_decay, dtype))
        return optimizers

    def step(self, update: int) -> None:
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = learning_rate(self.recipe, update)
            optimizer.step()
        self._refresh(self._selected)

    def _refresh(self, names: Iterable[str]) -> None:
        if cast := [name for name in names if name in self._casts]:
            torch._foreach_copy_([self._casts[name] for name in cast], [self.masters[name] for name in cast])

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: master.cpu().numpy() for name, master in self.masters.items()}

    def state(self) -> dict[str, np.ndarray]:
        """Weights under their own names; the optimiser's moments under `<name>:<moment>`."""
        arrays = self.arrays()
        for optimizer in self.optimizers:
            for name, master in self.masters.items():
                moments = optimizer.state.get(master, {})
                arrays |= {f"{name}:{key}": moment.cpu().numpy() for key, moment in moments.items()}
        return arrays

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        owners = {p: optimizer for optimizer in self.optimizers for p in optimizer.param_groups[0]["params"]}
        for key, array in arrays.items():
            name, _, moment = key.partition(":")
            master = self.masters[name]
            if moment:
                owners[master].state[master][moment] = torch.from_numpy(array).to(master.device, copy=True)
            else:
                master.copy_(torch.from_numpy(array))
        self._refresh(self.masters)
