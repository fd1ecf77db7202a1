"""A `--user-dir` for fairseq 0.12. It runs in fairseq's environment and imports nothing of ours."""

from . import criterion, model, task

__all__ = ["criterion", "model", "task"]
