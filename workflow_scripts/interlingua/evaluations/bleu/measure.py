"""BLEU and chrF on untouched references, and BLEU on tokenised text as fairseq and Multi30k report it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.evaluations.bleu.off_target import Identifier
from interlingua.evaluations.bootstrap import resampled_sums
from interlingua.evaluations.lines import UsableLines
from interlingua.evaluations.sacrebleu_tokenizers import bleu_tokenizer
from interlingua.files import read_lines
from interlingua.scores import Score, Scores
from interlingua.subjects import Translates
from interlingua.text.tokenizers import MOSES_HYPHEN

log = logging.getLogger(__name__)


HEADLINES = ("bleu", "chrf")


def lowercased(tokens: str) -> str:
    """As Multi30k's own tokenised files are. They keep `t-shirt` whole; as three tokens it would raise the score."""
    return tokens.replace(f" {MOSES_HYPHEN} ", "-").lower()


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

        def on_tokens(form: Callable[[str], str]) -> BLEU:
            first, *others = ([*map(form, own)] for own in (tokenized, *more_tokenized))
            return BLEU(references=streams(first, others), tokenize="none", smooth_method="none", force=True)

        self.size, texts = len(references), streams(references, more)
        self.metrics: dict[str, Any] = {
            "bleu": BLEU(references=texts, tokenize=tokenizer),
            "chrf": CHRF(references=texts),
            "bleu_tokenized": on_tokens(str),
            "bleu_lowercased": on_tokens(lowercased),
        }

    def __call__(
        self, hypotheses: Sequence[str], tokenized: Sequence[str], name: str, usable: np.ndarray | slice = slice(None)
    ) -> tuple[dict[str, float], dict[str, list[float]]]:
        """Each metric's score; and, for BLEU and chrF, their bootstrap resamples."""
        forms = dict.fromkeys(HEADLINES, hypotheses)
        forms |= {"bleu_tokenized": tokenized, "bleu_lowercased": [*map(lowercased, tokenized)]}
        statistics = {key: self._statistics(key, lines, name)[usable] for key, lines in forms.items()}
        scores = {key: self._score(key, own.sum(0).tolist()) for key, own in statistics.items()}
        sums = {key: resampled_sums(statistics[key]).tolist() for key in HEADLINES}
        return scores, {key: [round(self._score(key, sample), 3) for sample in own] for key, own in sums.items()}

    def headlines(self, hypotheses: Sequence[str], name: str, usable: np.ndarray) -> dict[str, float]:
        """BLEU and chrF alone."""
        return {
            key: self._score(key, self._statistics(key, hypotheses, name)[usable].sum(0).tolist()) for key in HEADLINES
        }

    # These are the two halves of corpus_score, which sacrebleu's own significance tests also call apart.
    def _statistics(self, key: str, lines: Sequence[str], name: str) -> np.ndarray:
        if len(lines) != self.size:  # sacrebleu would score the shorter of the two without a word
            raise UserError(f"{name} has {len(lines):,} lines for {self.size:,} references; delete it to remake it")
        return np.array(self.metrics[key]._extract_corpus_statistics(lines, None))

    def _score(self, key: str, sums: list[float]) -> float:
        return float(self.metrics[key]._compute_score_from_stats(sums).score)


class Translation(NamedTuple):
    text: Path
    tokens: Path
    is_zero_shot: bool
    pivoted: Path | None


class BleuScoring:
    """Of one model on one test set, part by part. `languages` are those that a translation might be in."""

    def __init__(self, subject: Translates, dataset: str, languages: Sequence[str], example_line: int) -> None:
        self.subject, self.dataset, self.example_line = subject, dataset, example_line
        self._identifier = cache(lambda: Identifier(languages))  # it takes a second to load

    def __call__(
        self,
        texts: Mapping[str, list[str]],
        more_references: Mapping[str, list[list[str]]],
        translations: Mapping[Direction, Translation],
    ) -> Scores:
        lines, rows, examples = UsableLines.of(self.dataset, texts, self.subject.seen), [], {}
        resamples: dict[str, dict[str, list[float]]] = defaultdict(dict)
        signatures, caveats, unidentified = {}, [], []
        for target in dict.fromkeys(direction.target for direction in translations):
            references = texts[target]
            (tokenizer, notes), more = bleu_tokenizer(target), more_references.get(target, [])
            tokenized, *more_tokenized = (self.subject.tokenized(own, target) for own in (references, *more))
            scorer = Scorer(references, tokenized, tokenizer, more, more_tokenized)
            signatures[target] = {key: str(metric.get_signature()) for key, metric in scorer.metrics.items()}
            caveats += notes
            example = min(self.example_line, len(references)) - 1
            for direction, files in (own for own in translations.items() if own[0].target == target):
                hypotheses, tokens = list(read_lines(files.text)), list(read_lines(files.tokens))
                usable = lines.for_(direction, direction.languages, signatures[target])
                scores, resampled = scorer(hypotheses, tokens, str(files.text), usable)
                for metric, values in resampled.items():
                    resamples[metric][direction] = values
                if files.is_zero_shot and (why := self._identifier().why_not(direction)):
                    unidentified.append(why)
                elif files.is_zero_shot:
                    for metric, own in (("off_target", hypotheses), ("off_target_references", references)):
                        scores[metric] = float(self._identifier().off_target(own, target)[usable].mean())
                rows += self._rows(direction, scores)
                if path := files.pivoted:
                    rows += self._rows(direction, scorer.headlines(list(read_lines(path)), str(path), usable), "pivot")
                examples[direction] = {
                    "source": texts[direction.source][example],
                    "reference": references[example],
                    "translation": hypotheses[example],
                }
        log.info("signatures: %s", signatures)
        details = dict(
            examples=examples, example_line=example + 1, signatures_by_target=signatures, resamples=resamples
        )
        return lines.scores("translation", rows, caveats, **details, unidentified=sorted(set(unidentified)))

    def _rows(self, direction: Direction, scores: Mapping[str, float], method: str = "") -> list[Score]:
        log.info("%s %s: %s", direction, method or "direct", ", ".join(f"{k} {v:.2f}" for k, v in scores.items()))
        return [Score("translation", self.dataset, direction, key, value, method) for key, value in scores.items()]
