"""BLEU and chrF on untouched references, and BLEU on tokenised text as fairseq reports it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from interlingua.api import Model
from interlingua.errors import UserError
from interlingua.evaluation.bootstrap import resampled_sums
from interlingua.files import read_lines
from interlingua.layout import Layout
from interlingua.scores import Row, write_scores

log = logging.getLogger(__name__)


class Scorer:
    """Scores against one language's references, which it analyses only once."""

    def __init__(self, references: Sequence[str], tokenized: Sequence[str]) -> None:
        self.size = len(references)
        self.metrics: dict[str, Any] = {
            "bleu": BLEU(references=[references]),
            "chrf": CHRF(references=[references]),
            "bleu_tokenized": BLEU(references=[tokenized], tokenize="none", smooth_method="none", force=True),
        }

    def __call__(
        self, hypotheses: Sequence[str], tokenized: Sequence[str], name: str
    ) -> tuple[dict[str, float], dict[str, list[float]]]:
        """Each metric's score; and, for BLEU and chrF, their bootstrap resamples."""
        # sacrebleu would score the shorter of the two without a word.
        if not len(hypotheses) == len(tokenized) == self.size:
            raise UserError(
                f"{name} has {len(hypotheses):,} lines for {self.size:,} references; delete it to remake it"
            )
        scores, resamples = {}, {}
        for key, metric in self.metrics.items():
            # The two halves of corpus_score, which sacrebleu's own significance tests also call apart.
            statistics = np.array(
                metric._extract_corpus_statistics(tokenized if key == "bleu_tokenized" else hypotheses, None)
            )
            scores[key] = metric._compute_score_from_stats(statistics.sum(0).tolist()).score
            if key != "bleu_tokenized":
                sums = resampled_sums(statistics).tolist()
                resamples[key] = [round(metric._compute_score_from_stats(sample).score, 3) for sample in sums]
        return scores, resamples


def score_bleu(
    layout: Layout, variant: str, seed: int, dataset: str, directions: list[str], example_line: int, lineage: str
) -> None:
    model = Model(layout.model(variant, seed))
    by_target = defaultdict(list)
    for direction in directions:
        by_target[direction.split("-")[1]].append(direction)
    rows, examples = [], {}
    resamples: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for target, incoming in by_target.items():
        references = list(read_lines(layout.references(dataset, target)))
        scorer = Scorer(references, list(map(model.pipeline(target).tokens, references)))
        example = min(example_line, len(references)) - 1
        for direction in incoming:
            text, tokens = (layout.translation(variant, seed, dataset, direction, suffix) for suffix in ("txt", "tok"))
            hypotheses = list(read_lines(text))
            scores, resampled = scorer(hypotheses, list(read_lines(tokens)), str(text))
            for metric, values in resampled.items():
                resamples[metric][direction] = values
            rows += [Row("translation", dataset, direction, metric, value) for metric, value in scores.items()]
            source = list(read_lines(layout.references(dataset, direction.split("-")[0])))[example]
            examples[direction] = {
                "source": source,
                "reference": references[example],
                "translation": hypotheses[example],
            }
            log.info("%s: %s", direction, ", ".join(f"{metric} {value:.2f}" for metric, value in scores.items()))
    signatures = {key: str(metric.get_signature()) for key, metric in scorer.metrics.items()}
    log.info("signatures: %s", signatures)
    write_scores(
        layout.scores(variant, seed, f"bleu.{dataset}"),
        rows,
        lineage,
        examples=examples,
        example_line=example + 1,
        signatures=signatures,
        resamples=resamples,
    )
