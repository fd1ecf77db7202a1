"""The correlations of a subject, of its word embeddings and of its snapshots, with a map of each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from interlingua.applications.vectors import plane
from interlingua.evaluations.sts.pairs import correlations
from interlingua.scores import Scores
from interlingua.subjects import Embeds, HasSnapshots

MAPPED_SENTENCES = 20


def score_sts(subject: HasSnapshots, pairs: dict[str, Any], mapped: Mapping[str, list[str]]) -> Scores:
    """The maps show the first lines of `mapped`."""
    final = list(correlations(pairs, subject.embed))
    rows, maps = list(final), {}
    for update, snapshot in subject.snapshots():
        own = final if snapshot is subject else correlations(pairs, snapshot.embed)
        rows += [row._replace(step=str(update)) for row in own]
        maps[str(update)] = _map(snapshot, {lang: lines[:MAPPED_SENTENCES] for lang, lines in mapped.items()})
    rows += correlations(pairs, subject.embed_without_context, "embeddings")
    sizes = {name: [len(track["pairs"]), track["seen"]] for name, track in pairs["tracks"].items()}
    return Scores(rows, {"maps": maps, "sizes": sizes})


def _map(subject: Embeds, texts: dict[str, list[str]]) -> dict[str, list[list[float]]]:
    points = iter(plane(np.concatenate([subject.embed(lines, lang) for lang, lines in texts.items()])))
    return {lang: [next(points) for _ in lines] for lang, lines in texts.items()}
