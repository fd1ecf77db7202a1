"""The training engines, and which settings each can follow."""

from typing import NamedTuple

from interlingua.config import Section


class EngineEntry(NamedTuple):
    code: tuple[str, ...]  # its class first
    # The keys that it follows, with the values that it can take if not all. Any other key must be at its default.
    supports: dict[str, tuple[object, ...] | None] | None = None  # None: everything

    def unsupported(self, **sections: Section) -> list[str]:
        if self.supports is None:
            return []
        refused = []
        for prefix, section in sections.items():
            for key, value in section:
                default = type(section).model_fields[key].get_default(call_default_factory=True)
                allowed = self.supports.get(f"{prefix}.{key}", (default,))
                if allowed is not None and value not in allowed:
                    refused.append(f"{prefix}.{key}")
        return refused


def _keys(section: str, keys: str) -> dict[str, tuple[object, ...] | None]:
    return {f"{section}.{key}": None for key in keys.split()}


ENGINES = {
    "torch": EngineEntry(("interlingua.training.torch_engine:TorchEngine",)),
    "fairseq": EngineEntry(
        (
            "interlingua.training.fairseq_engine:FairseqEngine",
            *(f"fairseq_plugin.{module}" for module in ("task", "model", "criterion")),
        ),
        {
            **_keys("model", "width feed_forward heads encoder_layers decoder_layers dropout tie_output pos_head"),
            **_keys("training", "batch_tokens batches_per_pair learning_rate warmup_updates warmup_start adam_betas"),
            **_keys("training", "label_smoothing validate_every weight_decay clip_norm pos_weight average"),
            **_keys("stopping", "max_updates patience choose_by"),
            **_keys("compute", "training_threads pass_tokens compile save_every_minutes snapshots fairseq_python"),
            "training.sampling": ("equal", "auto"),
            "training.pairs_per_update": ("all", "auto"),
            "compute.precision": ("auto", "fp16", "fp32"),
        },
    ),
}
