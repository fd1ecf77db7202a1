"""BLEU and chrF on untouched references, and BLEU on tokenised text as fairseq reports it."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.evaluations.bootstrap import resampled_sums
from interlingua.evaluations.lines import UsableLines
from interlingua.evaluations.sacrebleu_tokenizers import bleu_tokenizer
from interlingua.files import read_lines
from interlingua.scores import Score, Scores
from interlingua.subjects import Translates

log = logging.getLogger(__name__)


class Scorer:
    """Scores against one language's references, which it analyses only once."""

    def __init__(
        self,
        references: Sequence[str],
        tokenized: Sequence[str],
        tokenizer: str = "13a",
        more: Sequence[Sequence[str]] = (),
        more_tokenized: Sequence[Sequence[str]] = (),
    ) -> None:
        def streams(first: Sequence[str], others: Sequence[Sequence[str]]) -> list[Any]:
            return [first, *([line if line.strip() else None for line in own] for own in others)]

        self.size, texts = len(references), streams(references, more)
        self.metrics: dict[str, Any] = {
            "bleu": BLEU(references=texts, tokenize=tokenizer),
            "chrf": CHRF(references=texts),
            "bleu_tokenized": BLEU(
                references=streams(tokenized, more_tokenized), tokenize="none", smooth_method="none", force=True
            ),
        }

    def __call__(
        self, hypotheses: Sequence[str], tokenized: Sequence[str], name: str, usable: np.ndarray | slice = slice(None)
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
            )[usable]
            scores[key] = metric._compute_score_from_stats(statistics.sum(0).tolist()).score
            if key != "bleu_tokenized":
                sums = resampled_sums(statistics).tolist()
                resamples[key] = [round(metric._compute_score_from_stats(sample).score, 3) for sample in sums]
        return scores, resamples


def score_bleu(
    subject: Translates,
    dataset: str,
    texts: Mapping[str, list[str]],
    more_references: Mapping[str, list[list[str]]],
    translations: Mapping[Direction, list[Path]],
    example_line: int,
) -> Scores:
    """`translations` are each direction's two files: its text and its tokens."""
    lines, rows, examples = UsableLines.of(dataset, texts, subject.seen), [], {}
    resamples: dict[str, dict[str, list[float]]] = defaultdict(dict)
    signatures, caveats = {}, []
    for target in dict.fromkeys(direction.target for direction in translations):
        references = texts[target]
        (tokenizer, notes), more = bleu_tokenizer(target), more_references.get(target, [])
        tokenized, *more_tokenized = (subject.tokenized(own, target) for own in (references, *more))
        scorer = Scorer(references, tokenized, tokenizer, more, more_tokenized)
        signatures[target] = {key: str(metric.get_signature()) for key, metric in scorer.metrics.items()}
        caveats += notes
        example = min(example_line, len(references)) - 1
        for direction in (own for own in translations if own.target == target):
            hypotheses, tokens = (list(read_lines(path)) for path in translations[direction])
            usable = lines.for_(direction, direction.languages)
            scores, resampled = scorer(hypotheses, tokens, str(translations[direction][0]), usable)
            for metric, values in resampled.items():
                resamples[metric][direction] = values
            rows += [Score("translation", dataset, direction, metric, value) for metric, value in scores.items()]
            examples[direction] = {
                "source": texts[direction.source][example],
                "reference": references[example],
                "translation": hypotheses[example],
            }
            log.info("%s: %s", direction, ", ".join(f"{metric} {value:.2f}" for metric, value in scores.items()))
    log.info("signatures: %s", signatures)
    details = dict(examples=examples, example_line=example + 1, signatures_by_target=signatures, resamples=resamples)
    return lines.scores("translation", rows, caveats, **details)
