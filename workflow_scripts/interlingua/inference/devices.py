"""Whether torch can run on the device that the user named."""

import re

import torch

from interlingua.errors import UserError


def check_device(device: str) -> None:
    if device == "cpu":
        return
    if problem := _problem_with(device):
        raise UserError(f"torch {torch.__version__} cannot use the device '{device}' here: {problem}; try cpu")


def _problem_with(device: str) -> str | None:
    if not (named := re.fullmatch(r"cuda(?::(\d+))?", device)):
        return "a GPU is named cuda, or cuda:N"
    if not torch.backends.cuda.is_built():
        return "this build has no CUDA"
    if not torch.cuda.is_available():
        return f"it finds no GPU with a driver for CUDA {torch.version.cuda}"
    if int(named[1] or 0) >= (count := torch.cuda.device_count()):
        return f"it finds {count} GPU(s), numbered from 0"
    try:  # a card that is too old for this build, or full, shows only when a kernel runs
        torch.ones(1, device=device).sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None
