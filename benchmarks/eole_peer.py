"""Running eole's training on one direction of our data."""

import re
from pathlib import Path

import yaml

from benchmarks.common import PEER_TOOLS
from benchmarks.peer_input import bitext_of, environment, write_corpus, write_vocabulary
from benchmarks.timing import Pieces, updates_of
from interlingua.training.task import Task

LAUNCHER = Path(__file__).with_name("eole_launcher.py")


def train(task: Task, folder: Path, threads: int) -> Pieces:
    (direction,), shape, recipe = task.directions, task.variant.model, task.variant.training
    bitext, (source, target) = bitext_of(task, direction), direction.languages
    config = {
        "data": {"news": write_corpus(bitext, range(len(bitext.rows)), direction, folder)},
        "src_vocab": write_vocabulary(task, source, folder),
        "tgt_vocab": write_vocabulary(task, target, folder),
        "report_every": 1,
        "seed": task.seed,
        "model": {
            "architecture": "transformer",
            "layers": shape.encoder_layers,
            "hidden_size": shape.width,
            "transformer_ff": shape.feed_forward,
            "heads": shape.heads,
            "share_decoder_embeddings": True,
            "embeddings": {"word_vec_size": shape.width, "position_encoding_type": "SinusoidalConcat"},
        },
        "training": {
            "model_path": f"{folder}/model",
            "compute_dtype": "bf16",
            "save_checkpoint_steps": 0,
            "batch_type": "tokens",
            "batch_size": recipe.batch_tokens,
            "accum_count": [recipe.batches_per_pair],
            "bucket_size": 4 * len(bitext.rows),  # read at start-up, and enough to last a measure
            "num_workers": 0,
            "optim": "adam",
            "learning_rate": 1e-6,
            "max_grad_norm": 0,
            "label_smoothing": recipe.label_smoothing,
            "dropout": [shape.dropout],
            "attention_dropout": [0.0],
            "log_attention_entropy": False,
            "param_init_method": "xavier_uniform",
        },
    }
    (folder / "eole.yaml").write_text(yaml.safe_dump(config))

    def target_tokens(line: str) -> float | None:
        """It logs a batch's mean source tokens, target tokens and sentences."""
        sizes = re.search(r"bsz: *\d+/ *(\d+)/", line)
        return int(sizes[1]) * recipe.batches_per_pair if sizes else None

    command = [PEER_TOOLS / "python", LAUNCHER, "train", "-config", folder / "eole.yaml"]
    return updates_of(command, environment(threads), target_tokens)
