"""fairseq's label-smoothed cross entropy, plus the POS head's loss."""

from dataclasses import dataclass
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.criterions.label_smoothed_cross_entropy import (
    LabelSmoothedCrossEntropyCriterion,
    LabelSmoothedCrossEntropyCriterionConfig,
)
from fairseq.optim.amp_optimizer import AMPOptimizer
from torch import Tensor
from torch.nn import functional

from .task import NO_TAG

# fairseq resumes only under the same class name, though --amp stores the very same state.
AMPOptimizer.__name__ = "FairseqAdam"


@dataclass
class Settings(LabelSmoothedCrossEntropyCriterionConfig):
    pos_weight: float = 1.0
    autocast: bool = False  # for --amp, which the multilingual task would use only to scale the loss


@register_criterion("interlingua", dataclass=Settings)
class InterlinguaCriterion(LabelSmoothedCrossEntropyCriterion):
    def __init__(
        self, task: Any, sentence_avg: bool, label_smoothing: float, pos_weight: float, autocast: bool
    ) -> None:
        super().__init__(task, sentence_avg, label_smoothing)
        self.pos_weight, self.autocast = pos_weight, autocast

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, dict[str, Any]]:
        """The logged `loss` stays the translation loss alone."""
        with torch.autocast(sample["target"].device.type, torch.float16, enabled=self.autocast):
            return self._losses(model, sample, reduce)

    def _losses(self, model: Any, sample: dict[str, Any], reduce: bool) -> tuple[Tensor, int, dict[str, Any]]:
        encoded = []
        with model.encoder.register_forward_hook(lambda _, __, output: encoded.append(output["encoder_out"][0])):
            loss, tokens, logged = super().forward(model, sample, reduce)
        if "tags" in sample:
            logits = model.encoder.pos_head(encoded[0]).float().permute(1, 2, 0)  # [sentences, tags, length]
            pos = functional.cross_entropy(logits, sample["tags"], ignore_index=NO_TAG, reduction="sum")
            loss = loss + self.pos_weight * pos
        return loss, tokens, logged
