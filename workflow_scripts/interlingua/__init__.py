"""Multilingual translation with one encoder and one decoder for each language."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from interlingua.api import Model

__version__ = "0.1.0"


def load(folder: str | Path, *, device: str = "cpu", threads: int | None = None) -> Model:
    """Open a model folder. `device` is where encoders run; beam search runs on the CPU."""
    from interlingua.api import Model

    return Model(folder, device=device, threads=threads)
