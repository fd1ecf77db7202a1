"""Semantic textual similarity: of a model, of its word embeddings, and of its snapshots, with a map of each."""

import logging

import numpy as np

from interlingua.api import Model
from interlingua.applications.vectors import plane
from interlingua.evaluation.sts_pairs import correlations
from interlingua.files import read_json, read_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.scores import write_scores

log = logging.getLogger(__name__)

MAPPED_SENTENCES = 20


def score_sts(
    layout: Layout, job: Job, variant: str, seed: int, dataset: str, languages: list[str], lineage: str
) -> None:
    """The maps show the first lines of `dataset` in `languages`."""
    model = Model(layout.model(variant, seed), device=job.device(), threads=job.threads)
    rows = list(correlations(layout, model.embed))
    texts = {lang: list(read_lines(layout.references(dataset, lang)))[:MAPPED_SENTENCES] for lang in languages}
    training = model.folder.training
    last = max(training["chosen_updates"])
    maps = {}
    for step, folder in training.get("snapshots", {}).items():
        if not (layout.root / folder).exists():
            log.warning("the curve lacks update %s: %s is gone", step, layout.root / folder)
        elif int(step) < last:
            snapshot = Model(layout.root / folder, device=job.device(), threads=job.threads)
            rows += correlations(layout, snapshot.embed, step=step)
            maps[step] = _map(snapshot, texts)
    rows += [row._replace(step=str(last)) for row in rows if not row.step]
    maps[str(last)] = _map(model, texts)
    rows += correlations(layout, lambda lines, lang: model.encoder(lang).bags(model.ids(lines, lang)), "embeddings")
    tracks = read_json(layout.sts_pairs)["tracks"]
    sizes = {name: [len(track["pairs"]), track["seen"]] for name, track in tracks.items()}
    write_scores(layout.scores(variant, seed, "sts"), rows, lineage, maps=maps, sizes=sizes)


def _map(model: Model, texts: dict[str, list[str]]) -> dict[str, list[list[float]]]:
    points = iter(plane(np.concatenate([model.embed(lines, lang) for lang, lines in texts.items()])))
    return {lang: [next(points) for _ in lines] for lang, lines in texts.items()}
