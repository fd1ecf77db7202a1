"""Running MAMMOTH's training on our data, with an encoder and a decoder for each language."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import yaml

from benchmarks.common import MAMMOTH
from benchmarks.peer_input import bitext_of, environment, write_corpus, write_vocabulary
from benchmarks.timing import Pieces, announced_tokens, total, updates_of
from interlingua.training.hardware import has_bf16
from interlingua.training.task import Task

LAUNCHER = Path(__file__).with_name("mammoth_launcher.py")


def full_batches(lengths: np.ndarray, batch_tokens: int) -> Iterator[np.ndarray]:
    """Rows of like length, in groups that MAMMOTH's rule closes exactly, whichever row comes next.

    It sorts only what it has read ahead, and sizes all those batches by the longest row, which leaves them half empty.
    """
    rows = np.argsort(-lengths, kind="stable")
    while len(rows):
        with_bos = int(lengths[rows[0]]) + 1
        size = max(1, (batch_tokens - 1) // with_bos)
        if size <= len(rows):
            yield rows[:size]
        rows = rows[size:]


def _tasks(task: Task, folder: Path) -> dict[str, object]:
    """They take turns in the order of their names. Each run of four uses every encoder and every decoder."""
    tasks, languages, random = {}, task.languages, np.random.default_rng(task.seed)
    for direction in task.directions:
        (source, target), bitext = direction.languages, bitext_of(task, direction)
        batches = list(full_batches(bitext.lengths, task.variant.training.batch_tokens))
        order = (row for index in random.permutation(len(batches)) for row in batches[index])
        distance = (languages.index(target) - languages.index(source)) % len(languages)
        tasks[f"{distance}_{direction}"] = {
            "src_tgt": str(direction),
            "enc_sharing_group": [source],
            "dec_sharing_group": [target],
            **write_corpus(bitext, order, direction, folder),
        }
    return dict(tasks)


def train(task: Task, folder: Path, threads: int) -> Pieces:
    """On one device its update is of one direction, so it takes all its batches from that one."""
    shape, recipe = task.variant.model, task.variant.training
    vocabularies = {lang: write_vocabulary(task, lang, folder) for lang in task.languages}
    config = {
        "tasks": _tasks(task, folder),
        "task_distribution_strategy": "roundrobin",
        "src_vocab": vocabularies,
        "tgt_vocab": dict(vocabularies),
        "model_dim": shape.width,
        "enc_layers": [shape.encoder_layers],
        "dec_layers": [shape.decoder_layers],
        "x_transformers_opts": {
            "heads": shape.heads,
            "attn_dim_head": shape.width // shape.heads,
            "ff_mult": shape.feed_forward // shape.width,
            "ff_glu": False,  # its default would add a third matrix
            "tie_embedding": shape.tie_output,
            "scaled_sinu_pos_emb": True,
        },
        "max_length": 1024,  # with none, it adds no positions
        "batch_type": "tokens",
        "batch_size": recipe.batch_tokens,
        "lookahead_minibatches": 1,
        "accum_count": [recipe.batches_per_pair * len(task.directions)],
        "optim": "adam",
        "learning_rate": 1e-6,
        "max_grad_norm": 0,
        "label_smoothing": recipe.label_smoothing,
        "seed": task.seed,
        "node_rank": 0,
        "save_model": f"{folder}/model",
        "save_checkpoint_steps": 0,
    }
    (folder / "mammoth.yaml").write_text(yaml.safe_dump(config))
    bf16 = has_bf16(torch.device("cpu"))
    variables = environment(threads) | {"MAMMOTH_BF16": "1" * bf16, "MAMMOTH_DROPOUT": str(shape.dropout)}
    command = [MAMMOTH, LAUNCHER, "-config", folder / "mammoth.yaml"]
    with closing(updates_of(command, variables, announced_tokens)) as updates:
        # Its start-up lasts until every module has its optimiser's state.
        yield total(list(islice(updates, len(task.languages))))
        yield from updates
