"""Summing gradients over processes, while the backward pass goes on.

A pass differentiates each language's decoder, then each language's encoder. These are its stages. A gradient is sent
after the last stage that can add to it. Every process sends the same spans in the same order, whatever its batches.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor, distributed, nn

from interlingua.model.system import System


class Stage(NamedTuple):
    lang: str
    decodes: bool


def stages_of(system: System) -> list[Stage]:
    return [Stage(lang, decodes) for decodes in (True, False) for lang in system.languages]


def touched_by(stage: Stage, system: System) -> list[nn.Parameter]:
    """Less POS heads and target tags, which are small and go last."""
    language = system.language(stage.lang)
    modules = (language.decoder, language.output) if stage.decodes else (language.encoder,)
    return [weight for module in (language.embedding, *modules) if module for weight in module.parameters()]


class Exchange:
    """One update's. `plan` holds the spans that each stage completes, and then all others."""

    def __init__(self, plan: Sequence[list[Tensor]], processes: int) -> None:
        self._unsent = deque(plan if processes > 1 else ())
        self._under_way: list[Any] = []

    def stage_ended(self) -> None:
        for span in self._unsent.popleft() if self._unsent else ():
            self._under_way.append(distributed.all_reduce(span, async_op=True))

    def finish(self) -> None:
        while self._unsent:
            self.stage_ended()
        for work in self._under_way:
            work.wait()
