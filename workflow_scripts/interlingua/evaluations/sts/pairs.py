"""The STS pairs that every model and baseline is scored on, and the scoring itself."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from interlingua.applications.vectors import cosines
from interlingua.corpus.seen import Seen
from interlingua.corpus.sts import read_sts
from interlingua.errors import UserError
from interlingua.evaluations.sts import StsSettings
from interlingua.scores import Score

log = logging.getLogger(__name__)

Embed = Callable[[list[str], str], np.ndarray]  # sentences and their language -> vectors


def unseen_pairs(settings: StsSettings, training: Seen) -> dict[str, Any]:
    """A pair is left out if training saw either of its sentences."""
    read: dict[str, Any] = {}
    for declared in settings.tracks:
        inputs, gold = settings.files(declared)
        read[declared.name] = {
            "columns": declared.columns,
            "pairs": read_sts(inputs, gold, declared.scored, declared.columns),
        }
    seen = {lang: training.among(own, lang) for lang, own in _by_language(read).items()}
    tracks = {}
    for name, track in read.items():
        first, second = track["columns"]
        pairs = [pair for pair in track["pairs"] if pair[0] not in seen[first] and pair[1] not in seen[second]]
        if len({pair[2] for pair in pairs}) < 2:
            raise UserError(f"{name}: {len(pairs)} pairs are unseen in training, and a correlation needs two scores")
        tracks[name] = {"columns": track["columns"], "pairs": pairs, "seen": len(track["pairs"]) - len(pairs)}
        log.info("%s: %s pairs, and %s that training saw", name, len(pairs), tracks[name]["seen"])
    return {"name": settings.name, "tracks": tracks}


def correlations(content: dict[str, Any], embed: Embed, method: str = "", step: str = "") -> Iterator[Score]:
    from scipy.stats import pearsonr, spearmanr

    vectors = {
        lang: dict(zip(own, embed(own, lang), strict=True)) for lang, own in _by_language(content["tracks"]).items()
    }
    for name, track in content["tracks"].items():
        sides = ([vectors[lang][pair[side]] for pair in track["pairs"]] for side, lang in enumerate(track["columns"]))
        found, gold = cosines(*map(np.array, sides)).astype(float), [pair[2] for pair in track["pairs"]]
        for metric, correlation in (("pearson", pearsonr), ("spearman", spearmanr)):
            yield Score("sts", content["name"], name, metric, float(correlation(found, gold).statistic), method, step)


def _by_language(tracks: dict[str, Any]) -> dict[str, list[str]]:
    sentences: dict[str, set[str]] = {}
    for track in tracks.values():
        for side, lang in enumerate(track["columns"]):
            sentences.setdefault(lang, set()).update(pair[side] for pair in track["pairs"])
    return {lang: sorted(own) for lang, own in sentences.items()}
