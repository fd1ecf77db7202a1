"""The pairs that on-line training accepted in each epoch, and BLEU before and after."""

from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

from sacrebleu import corpus_bleu

from interlingua.config import Decoding, Direction
from interlingua.errors import UserError
from interlingua.evaluations.lines import UsableLines
from interlingua.evaluations.sacrebleu_tokenizers import bleu_tokenizer
from interlingua.files import read_lines
from interlingua.scores import Score, Scores
from interlingua.subjects import Translates


def score_online(
    subject: Translates,
    history: list[dict[str, Any]],
    directions: list[Direction],
    tests: Mapping[str, Mapping[str, list[str]]],
    before: Mapping[tuple[str, Direction], Path],
    decoding: Decoding,
) -> Scores:
    """`before` has the translations of the model that on-line training began with."""
    datasets = {"accepted": "documents", "precision": "known", "recall": "known"}
    rows = [
        Score("online", dataset, directions[0], metric, entry[metric], step=str(entry["epoch"]))
        for entry in history
        for metric, dataset in datasets.items()
        if metric in entry
    ]
    caveats = []
    for test, texts in tests.items():
        lines = UsableLines.of(test, texts, subject.seen)
        for direction in directions:
            usable, (source, target) = lines.for_(direction, direction.languages), direction.languages
            after, _ = subject.translate_both(texts[source], source, target, **dict(decoding))
            references = list(compress(texts[target], usable))
            for method, hypotheses in (("before", list(read_lines(before[test, direction]))), ("", after)):
                if len(hypotheses) != len(usable):
                    raise UserError(f"{before[test, direction]} lacks lines; delete it to remake it")
                bleu = corpus_bleu(
                    list(compress(hypotheses, usable)), [references], tokenize=bleu_tokenizer(target)[0]
                ).score
                rows.append(Score("online", test, direction, "bleu", bleu, method))
        rows, details, _ = lines.scores("online", rows)
        caveats += details["caveats"]
    return Scores(rows, {"caveats": caveats})
