"""The inference classifier: trained on English sentence vectors, tested on each language's."""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from interlingua.config import find_language
from interlingua.corpus.nli import Inference, read_nli
from interlingua.errors import UserError
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.xnli import XnliSettings
from interlingua.scores import Score, Scores
from interlingua.subjects import Embeds

log = logging.getLogger(__name__)

HIDDEN_UNITS, DROPOUT, LEARNING_RATE, BATCH_PAIRS = 128, 0.1, 1e-3, 128


class Encoded(NamedTuple):
    vectors: Tensor  # [distinct sentences, width]
    pairs: Tensor  # [pairs, 2] into vectors
    labels: Tensor

    def features(self, rows: Tensor | slice = slice(None)) -> Tensor:
        u, v = self.vectors[self.pairs[rows]].unbind(1)
        return torch.cat([u, v, (u - v).abs(), u * v], dim=1)


def score_xnli(subject: Embeds, languages: list[str], settings: XnliSettings, seed: int) -> Scores:
    train_file = settings.train_file
    train = _in_language(read_nli(Path(train_file)), "en", train_file)[: settings.train_pairs]
    dev = _in_language(read_nli(Path(settings.dev)), "en", settings.dev)
    everything = read_nli(Path(settings.test))
    # A language that XNLI lacks is a missing cell, not a mistake.
    known = {"en", *(pair.language for pair in everything)}
    codes = {lang: find_language(lang, known) for lang in languages}
    tests = {lang: _in_language(everything, code, settings.test) for lang, code in codes.items() if code}
    english = next(lang for lang, code in codes.items() if code == "en")
    for lang, pairs in tests.items():
        if settings.test_pairs not in (None, len(pairs)):
            raise UserError(
                f"{settings.test} has {len(pairs):,} '{lang}' pairs, not the {settings.test_pairs:,} of xnli.test_pairs"
            )

    classifier, dev_accuracy = fit(
        _encode(subject, train, english), _encode(subject, dev, english), settings.epochs, seed
    )
    correct = {lang: is_correct(classifier, _encode(subject, pairs, lang)).numpy() for lang, pairs in tests.items()}
    details = dict(
        resamples={"accuracy": {lang: resampled_share(right) for lang, right in correct.items()}},
        train_file=Path(train_file).name,
        train_pairs=len(train),
        dev_accuracy=dev_accuracy,
        caveats=[f"{Path(settings.test).name} has no pairs in {lang}." for lang in languages if lang not in tests],
    )
    rows = [Score("xnli", "xnli", lang, "accuracy", float(right.mean())) for lang, right in correct.items()]
    return Scores(rows, details)


def fit(train: Encoded, dev: Encoded, epochs: int, seed: int) -> tuple[nn.Module, float]:
    """The classifier after its best epoch on `dev`, and that accuracy."""
    torch.manual_seed(seed)
    classifier = nn.Sequential(
        nn.Dropout(DROPOUT), nn.Linear(4 * train.vectors.shape[1], HIDDEN_UNITS), nn.ReLU(), nn.Linear(HIDDEN_UNITS, 3)
    )
    optimizer = torch.optim.Adam(classifier.parameters(), LEARNING_RATE, fused=True)
    best, best_accuracy = classifier, -1.0
    for epoch in range(1, epochs + 1):
        classifier.train()
        for rows in torch.randperm(len(train.labels)).split(BATCH_PAIRS):
            optimizer.zero_grad()
            nn.functional.cross_entropy(classifier(train.features(rows)), train.labels[rows]).backward()
            optimizer.step()
        accuracy = is_correct(classifier, dev).float().mean().item()
        log.info("epoch %s: English dev accuracy %.4f", epoch, accuracy)
        if accuracy > best_accuracy:
            best, best_accuracy = copy.deepcopy(classifier), accuracy
    return best, best_accuracy


@torch.no_grad()
def is_correct(classifier: nn.Module, data: Encoded) -> Tensor:
    return classifier.eval()(data.features()).argmax(1) == data.labels


def _in_language(pairs: Sequence[Inference], lang: str, file: str) -> list[Inference]:
    if not (chosen := [pair for pair in pairs if pair.language == lang]):
        raise UserError(f"{file} has no '{lang}' pairs")
    return chosen


def _encode(subject: Embeds, pairs: Sequence[Inference], lang: str) -> Encoded:
    numbers: dict[str, int] = {}
    rows = [[numbers.setdefault(text, len(numbers)) for text in (pair.premise, pair.hypothesis)] for pair in pairs]
    vectors = torch.from_numpy(subject.embed(numbers, lang))
    return Encoded(vectors, torch.tensor(rows), torch.tensor([pair.label for pair in pairs]))
