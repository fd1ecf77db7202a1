"""Our settings as fairseq's options, and fairseq's weights under our names."""

import os
import re
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from interlingua.files import write_lines
from interlingua.model.system import SHARED
from interlingua.symbols import UNK
from interlingua.training.task import Task

PLUGIN = Path(__file__).parents[2] / "fairseq_plugin"

_LAYER_PARTS = {
    "self_attn_layer_norm": "self_attention.entry.norm",
    "self_attn.q_proj": "self_attention.entry.linear",
    "self_attn.out_proj": "self_attention.exit.linear",
    "encoder_attn_layer_norm": "cross_attention.entry.norm",
    "encoder_attn.q_proj": "cross_attention.entry.linear",
    "encoder_attn.k_proj": "cross_attention.key_value",
    "encoder_attn.out_proj": "cross_attention.exit.linear",
    "final_layer_norm": "feed_forward.entry.norm",
    "fc1": "feed_forward.entry.linear",
    "fc2": "feed_forward.exit.linear",
}
_FUSED_WITH = {"self_attn.q_proj": ("k_proj", "v_proj"), "encoder_attn.k_proj": ("v_proj",)}


def environment(threads: int) -> dict[str, str]:
    """fairseq's Python must not see this one's packages, and must load its own checkpoints."""
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return inherited | {"OMP_NUM_THREADS": str(threads), "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}


def task_options(task: Task, folder: Path) -> list[str]:
    """What training and generating share. Writes dictionaries, whose words are our ids, into `folder`."""
    for lang, size in task.vocabularies.items():
        write_lines(folder / f"dict.{lang}.txt", (f"{piece} 1" for piece in range(UNK + 1, size)))
    return [str(folder), f"--user-dir={PLUGIN}", "--task=interlingua", f"--lang-pairs={','.join(task.directions)}"]


def training_options(task: Task, folder: Path, gpus: int = 0, fp16: bool = False) -> list[str]:
    shape, recipe, processes = task.variant.model, task.variant.training, max(1, gpus)
    options = {
        "arrays": task.layout.array("any", "ids").parent,
        "pairs": task.layout.pairs,
        "arch": "interlingua",
        "pos-head": shape.pos_head,
        "dropout": shape.dropout,
        "criterion": "interlingua",
        "label-smoothing": recipe.label_smoothing,
        "pos-weight": recipe.pos_weight,
        "optimizer": "adam",
        "adam-betas": recipe.adam_betas,
        "weight-decay": recipe.weight_decay,
        "clip-norm": recipe.clip_norm,
        "lr-scheduler": "inverse_sqrt",
        "lr": recipe.learning_rate,
        "warmup-updates": recipe.warmup_updates,
        "warmup-init-lr": recipe.warmup_start,
        "max-tokens": recipe.batch_tokens,
        "required-batch-size-multiple": 1,
        "update-freq": recipe.batches_per_pair // processes,
        "distributed-world-size": processes,
        "ddp-backend": "legacy_ddp",
        "num-workers": min(gpus, 1),
        "seed": task.seed,
        "log-format": "json",
    }
    flags = ["no-epoch-checkpoints", "disable-validation", "skip-invalid-size-inputs-valid-test"]
    for stack, layers in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        sizes = {
            "layers": layers,
            "embed-dim": shape.width,
            "ffn-embed-dim": shape.feed_forward,
            "attention-heads": shape.heads,
        }
        options |= {f"{stack}-{key}": value for key, value in sizes.items()}
        flags.append(f"{stack}-normalize-before")
    flags += ["share-decoder-input-output-embed"] * shape.tie_output + ["cpu"] * (not gpus)
    # Its own --fp16 saves half-precision weights, so every restart would round them.
    flags += ["amp", "autocast"] * fp16
    return [
        *task_options(task, folder),
        *(f"--{key}={value}" for key, value in options.items()),
        *(f"--{flag}" for flag in flags),
    ]


def read_checkpoint(path: Path) -> tuple[dict[str, np.ndarray], int, float]:
    """fairseq's weights, its updates so far, and its seconds of training."""
    with torch.serialization.safe_globals([Namespace]):
        content = torch.load(path, "cpu", weights_only=True, mmap=True)
    weights = {name: tensor.numpy() for name, tensor in content["model"].items()}
    return weights, content["optimizer_history"][-1]["num_updates"], content["extra_state"]["previous_training_time"]


def our_names(theirs: Mapping[str, np.ndarray], task: Task) -> dict[str, np.ndarray]:
    """fairseq lists each module once for every direction, and keeps query, key and value apart."""
    shape, ours = task.variant.model, {}
    for name, tensor in theirs.items():
        if not (match := re.fullmatch(r"models\.(\w+)-(\w+)\.(\w+)\.(?:(layers\.\d+)\.)?(.+)\.(weight|bias)", name)):
            continue
        source, target, stack, layer, part, kind = match.groups()
        lang = source if stack == "encoder" else target
        if part in _LAYER_PARTS:
            fused = [theirs[re.sub(r"\w_proj", other, name)] for other in _FUSED_WITH.get(part, ())]
            ours[f"languages.{lang}.{stack}.{layer}.{_LAYER_PARTS[part]}.{kind}"] = np.concatenate([tensor, *fused])
        elif part == "layer_norm":
            ours[f"languages.{lang}.{stack}.norm.{kind}"] = tensor
        elif part == "embed_tokens":
            ours[f"languages.{lang}.embedding.weight"] = tensor
        elif part == "output_projection" and not shape.tie_output:
            ours[f"languages.{lang}.output.weight"] = tensor
        elif part == "pos_head":
            ours[f"pos_heads.{SHARED if shape.pos_head == SHARED else lang}.{kind}"] = tensor
    return ours
