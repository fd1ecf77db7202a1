"""`mammoth_train`, for MAMMOTH's own Python, with bf16 on the CPU, our dropout and a line for each update.

The changes are made at import, as that is all that its trainer's process runs of this file.
"""

import os
from collections.abc import Iterable
from typing import Any

import torch
from mammoth.bin.train import main
from mammoth.trainer import Trainer
from x_transformers.x_transformers import Residual

accumulate, report = Trainer._gradient_accumulation, Trainer._maybe_report_training


def accumulate_and_count(trainer: Any, batches: Iterable[Any], *others: Any) -> None:
    """Its own count includes each sentence's BOS, which is no target."""
    batches = list(batches)
    trainer.target_tokens = sum(int(batch.tgt.mask[1:].sum()) for batch, _, _ in batches)
    accumulate(trainer, batches, *others)


def announce_and_report(trainer: Any, *others: Any, **options: Any) -> Any:
    print("target tokens", trainer.target_tokens)
    return report(trainer, *others, **options)


def cpu_autocast(enabled: bool) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16)


def add_with_dropout(layer: Any, x: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
    """Its own dropout is inside the feed-forward layer, which is wider and so would cost it more."""
    return residual + torch.nn.functional.dropout(x, float(os.environ["MAMMOTH_DROPOUT"]), layer.training)


Residual.forward = add_with_dropout
Trainer._gradient_accumulation, Trainer._maybe_report_training = accumulate_and_count, announce_and_report
# Its one mixed precision is CUDA's, which does nothing on a CPU.
if os.environ.get("MAMMOTH_BF16"):
    vars(torch.cuda.amp)["autocast"] = cpu_autocast
# Its choice, named files, would leave the queued batches in shared memory when the process is ended.
if "file_descriptor" in torch.multiprocessing.get_all_sharing_strategies():
    torch.multiprocessing.set_sharing_strategy("file_descriptor")

if __name__ == "__main__":
    main()
