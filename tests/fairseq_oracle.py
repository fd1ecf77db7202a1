"""Run by fairseq's Python: its loss, gradients and five updates on the batches in a file.

Usage: fairseq_oracle.py BATCHES.json OUT.npz FAIRSEQ-TRAIN-OPTIONS...
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf

updates, output = json.loads(Path(sys.argv.pop(1)).read_text()), sys.argv.pop(1)
config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser()))
torch.manual_seed(1)
task = tasks.setup_task(config.task)
task.load_dataset("valid")
model, criterion = task.build_model(config.model), task.build_criterion(config.criterion)
optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0)
arrays = {f"weight/{name}": tensor.clone().numpy() for name, tensor in model.state_dict().items()}

losses = []
for update in updates:
    optimizer.zero_grad()
    total = tokens = 0
    for direction, rows in update["rows"].items():
        dataset = task.dataset("valid").datasets[direction]
        loss, size, _ = criterion(model.models[direction], dataset.collater([dataset[row] for row in rows]))
        total, tokens = total + loss, tokens + size
    (total / tokens).backward()
    if not losses:
        named = model.named_parameters(remove_duplicate=False)
        arrays |= {f"gradient/{name}": parameter.grad.clone().numpy() for name, parameter in named}
    losses.append(total.item() / tokens)
    optimizer.param_groups[0]["lr"] = update["rate"]
    optimizer.step()
np.savez(output, losses=losses, **arrays)
