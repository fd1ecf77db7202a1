"""A Hugging Face encoder as a subject that embeds. One without a pooling of its own is mean-pooled."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from interlingua.files import atomic


def download_encoder(name: str, output: Path) -> None:
    with atomic(output) as partial:
        SentenceTransformer(name, device="cpu").save(str(partial), create_model_card=False)


class HuggingFaceEncoder:
    def __init__(self, folder: Path, device: str) -> None:
        self._model = SentenceTransformer(str(folder), device=device, local_files_only=True)

    def embed(self, lines: Iterable[str], lang: str) -> np.ndarray:
        return np.asarray(self._model.encode(list(lines), show_progress_bar=False))
