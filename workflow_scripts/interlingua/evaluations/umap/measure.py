"""UMAP maps of sentences and words, in the format of the thesis's viewer."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from umap import UMAP

from interlingua.config import Direction
from interlingua.evaluations.umap import UmapSettings
from interlingua.subjects import ShowsDecoderLayers

Texts = Mapping[str, list[str]]  # language -> lines


def project(
    subject: ShowsDecoderLayers | None,
    vectors: Mapping[str, np.ndarray],
    lines: Texts,
    languages: list[str],
    directions: list[Direction],
    settings: UmapSettings,
) -> tuple[dict[str, dict[str, Any]], dict[tuple[str, int], list[dict[str, Any]]]]:
    """The encoders' map; and one for each target language and decoder layer."""
    filled = np.flatnonzero(np.all([vectors[f"{lang}.counts"] > 0 for lang in languages], axis=0))
    sample = np.sort(np.random.default_rng(0).permutation(filled)[: settings.sentences])
    texts = {lang: [own[row] for row in sample] for lang, own in lines.items()}
    states = {
        source: subject.decoder_layers(
            texts[source], source, {own.target: texts[own.target] for own in directions if own.source == source}
        )
        for source in languages
        if subject
    }
    decoders = {}
    for target in lines:
        if by_source := {source: own[target] for source, own in states.items() if target in own}:
            for layer, content in enumerate(_decoder_maps(by_source, target, texts, settings), 1):
                decoders[target, layer] = content
    return _encoder_maps(vectors, languages, sample, texts, settings), decoders


def _encoder_maps(
    stored: Mapping[str, np.ndarray], languages: list[str], sample: np.ndarray, texts: Texts, settings: UmapSettings
) -> dict[str, dict[str, Any]]:
    """By line number, then language. All languages are fitted together."""
    content: dict[str, dict[str, Any]] = defaultdict(dict)
    sentence_vectors, word_vectors, entries, word_slots = [], [], [], []
    for lang in languages:
        words = stored[f"{lang}.text"].tobytes().decode().split(" ")
        offsets = np.cumsum([0, *stored[f"{lang}.counts"]])
        firsts = []
        for row, text in zip(sample, texts[lang], strict=True):
            entry: dict[str, Any] = {"sentence": text, "embedding": None, "words": {}}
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
    return content


def _decoder_maps(
    sources: Mapping[str, np.ndarray], target: str, texts: Texts, settings: UmapSettings
) -> Iterator[list[dict[str, Any]]]:
    """For each layer of one decoder, as it reads the references after each source language's encoder."""
    for layer in np.stack(list(sources.values()), axis=2):  # [sentences, sources, width]
        points = iter(to_plane(layer.reshape(-1, layer.shape[2]), settings))
        yield [{source + target: [texts[source][row], next(points)] for source in sources} for row in range(len(layer))]


def to_plane(vectors: np.ndarray, settings: UmapSettings) -> list[list[float]]:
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
            compatibility_layout=True,  # the optimiser of the thesis's day
            random_state=0,
        )
        return reducer.fit_transform(vectors).astype(float).round(3).tolist()


def compile_kernels() -> None:
    """UMAP compiles on first use and keeps the result. Set-up calls this, so that no two jobs do it at once."""
    to_plane(np.random.default_rng(0).normal(size=(200, 8)), UmapSettings(sentences=200, neighbours=10, min_dist=0.005))
