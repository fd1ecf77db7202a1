"""BLEU and chrF on untouched references, and BLEU on tokenised text as fairseq reports it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF

from interlingua.api import Model
from interlingua.errors import UserError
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

    def __call__(self, hypotheses: Sequence[str], tokenized: Sequence[str], name: str) -> dict[str, float]:
        # sacrebleu would score the shorter of the two without a word.
        if not len(hypotheses) == len(tokenized) == self.size:
            raise UserError(
                f"{name} has {len(hypotheses):,} lines for {self.size:,} references; delete it to remake it"
            )
        return {
            key: metric.corpus_score(tokenized if key == "bleu_tokenized" else hypotheses, None).score
            for key, metric in self.metrics.items()
        }


def score_bleu(
    layout: Layout, variant: str, seed: int, dataset: str, directions: list[str], example_line: int, lineage: str
) -> None:
    model = Model(layout.model(variant, seed))
    by_target = defaultdict(list)
    for direction in directions:
        by_target[direction.split("-")[1]].append(direction)
    rows, examples = [], {}
    for target, incoming in by_target.items():
        references = list(read_lines(layout.references(dataset, target)))
        scorer = Scorer(references, list(map(model.pipeline(target).tokens, references)))
        example = min(example_line, len(references)) - 1
        for direction in incoming:
            text, tokens = (layout.translation(variant, seed, dataset, direction, suffix) for suffix in ("txt", "tok"))
            hypotheses = list(read_lines(text))
            scores = scorer(hypotheses, list(read_lines(tokens)), str(text))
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
    )
