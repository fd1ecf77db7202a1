"""Encoding a test set once, for the POS, retrieval and UMAP steps to share."""

from typing import Any

import numpy as np

from interlingua.api import Model
from interlingua.files import atomic, read_lines
from interlingua.job import Job
from interlingua.layout import Layout


def encode(layout: Layout, job: Job, variant: str, seed: int, dataset: str, languages: list[str]) -> None:
    model = Model(layout.model(variant, seed), device=job.device(), threads=job.threads)
    arrays: dict[str, Any] = {}
    for lang in languages:
        sentences, encoding = model.encode(read_lines(layout.references(dataset, lang)), lang)
        arrays[f"{lang}.sentences"] = encoding.sentences
        arrays[f"{lang}.words"] = encoding.words.astype(np.float16)
        arrays[f"{lang}.counts"] = np.array([len(words) for words in sentences])
        arrays[f"{lang}.text"] = np.frombuffer(
            " ".join(word for words in sentences for word in words).encode(), np.uint8
        )
        if encoding.tags is not None:
            arrays[f"{lang}.tags"] = encoding.tags
    with atomic(layout.vectors(variant, seed, dataset)) as partial:
        np.savez(partial, **arrays)
