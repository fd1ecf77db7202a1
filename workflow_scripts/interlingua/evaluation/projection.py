"""UMAP maps of sentences and words, in the format of the thesis's viewer."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from umap import UMAP

from interlingua.config import Umap
from interlingua.files import read_lines, write_json
from interlingua.layout import Layout


def project(layout: Layout, variant: str, seed: int, dataset: str, languages: list[str], settings: Umap) -> None:
    stored = np.load(layout.vectors(variant, seed, dataset))
    filled = np.flatnonzero(np.all([stored[f"{lang}.counts"] > 0 for lang in languages], axis=0))
    sample = np.sort(np.random.default_rng(0).permutation(filled)[: settings.sentences])

    content: dict[str, dict[str, Any]] = defaultdict(dict)
    sentence_vectors, word_vectors, entries, word_slots = [], [], [], []
    for lang in languages:
        texts, words = (
            list(read_lines(layout.references(dataset, lang))),
            stored[f"{lang}.text"].tobytes().decode().split(" "),
        )
        offsets = np.cumsum([0, *stored[f"{lang}.counts"]])
        firsts = []
        for row in sample:
            entry: dict[str, Any] = {"sentence": texts[row], "embedding": None, "words": {}}
            content[str(row + 1)][lang] = entry
            entries.append(entry)
            for index in range(offsets[row], offsets[row + 1]):
                if words[index] not in entry["words"]:  # the format has one point for each distinct word
                    entry["words"][words[index]] = None
                    word_slots.append((entry["words"], words[index]))
                    firsts.append(index)
        sentence_vectors.append(stored[f"{lang}.sentences"][sample])
        word_vectors.append(stored[f"{lang}.words"][firsts])

    for entry, point in zip(entries, to_plane(np.concatenate(sentence_vectors), settings), strict=True):
        entry["embedding"] = point
    for (slot, word), point in zip(word_slots, to_plane(np.concatenate(word_vectors), settings), strict=True):
        slot[word] = point
    write_json(layout.umap(variant), {"content": content}, indent=None)


def to_plane(vectors: np.ndarray, settings: Umap) -> list[list[float]]:
    """Seeded and on one thread, so the same vectors give the same points on one machine."""
    vectors = vectors.astype(np.float32)
    count = min(settings.neighbours, len(vectors) - 1)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that the map cannot take new points later
        # Correlation is the cosine of centred vectors. An exact search ends before UMAP's own has compiled.
        centred = vectors - vectors.mean(1, keepdims=True)
        distances, neighbours = NearestNeighbors(n_neighbors=count, metric="cosine").fit(centred).kneighbors(centred)
        reducer = UMAP(
            count,
            metric="correlation",
            min_dist=settings.min_dist,
            precomputed_knn=(neighbours, distances),
            force_approximation_algorithm=True,
            init="pca",
            random_state=0,
        )
        return reducer.fit_transform(vectors).astype(float).round(3).tolist()
