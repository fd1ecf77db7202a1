"""Multilingual translation with one encoder and one decoder for each language."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from interlingua.api import Model
    from interlingua.inference import Precision

__version__ = "0.1.0"


def load(
    folder: str | Path, *, device: str = "cpu", threads: int | None = None, precision: Precision = "float32"
) -> Model:
    """Open a model folder. `device` is where it runs; `precision` is that of translating alone."""
    from interlingua.api import Model

    return Model(folder, device=device, threads=threads, precision=precision)
