"""Retrieval and BLEU after a concept is erased from the encoder's states."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from sacrebleu.metrics import BLEU

from interlingua.config import Direction
from interlingua.evaluations.erasure.leace import Eraser, fit_eraser
from interlingua.evaluations.retrieval.measure import misses
from interlingua.evaluations.sacrebleu_tokenizers import bleu_tokenizer
from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores

Examples = Mapping[str, tuple[np.ndarray, np.ndarray]]  # by language: vectors, and their labels
Erasers = Mapping[str, Eraser]  # by language
Translate = Callable[[Sequence[str], Direction, Eraser], list[str]]


def erasers(sentences: Mapping[str, np.ndarray], words: Examples) -> Iterator[tuple[str, Erasers]]:
    """Each concept's, and its control's. Fitted on shuffled labels, LEACE erases as many random directions."""
    width, random = next(iter(sentences.values())).shape[1], np.random.default_rng(0)
    yield "nothing", dict.fromkeys(sentences, Eraser(np.eye(width), np.zeros(width), 0))
    languages = {lang: (own, np.full(len(own), number)) for number, (lang, own) in enumerate(sentences.items())}
    concepts: dict[str, list[Examples]] = {"language": [languages]}
    if words:
        concepts |= {"pos": [words], "pos_by_language": [{lang: own} for lang, own in words.items()]}
    for concept, groups in concepts.items():
        for name, deal in ((concept, np.asarray), (f"{concept}_control", random.permutation)):
            found: dict[str, Eraser] = {}
            for group in groups:
                rows, labels = map(np.concatenate, zip(*group.values(), strict=True))
                found |= dict.fromkeys(group, fit_eraser(rows, deal(labels)))
            yield name, found


def score_erasure(
    dataset: str,
    vectors: Mapping[str, np.ndarray],
    texts: Mapping[str, list[str]],
    fitted: Mapping[str, Erasers],
    translated: Sequence[Direction],
    translate: Translate,
    most_lines: int,
) -> Scores:
    """An affine map of every state is the same map of their mean, so retrieval encodes nothing again."""
    lines, rows = usable_lines(vectors, dataset, list(texts)), list[Score]()
    usable, answers = lines.in_all(texts)
    sentences = {lang: vectors[f"{lang}.sentences"][usable] for lang in texts}
    for method, own in fitted.items():
        erased = {lang: own[lang](before) for lang, before in sentences.items()}
        values = {
            (str(direction), metric): float(flags.mean())
            for direction, missed in misses(erased, answers).items()
            for metric, flags in missed.items()
        }
        for direction in translated:
            sources, references = (answers[lang][:most_lines] for lang in direction.languages)
            found = translate(sources, direction, own[direction.source])
            scorer = BLEU(tokenize=bleu_tokenizer(direction.target)[0])
            values[direction, "bleu"] = scorer.corpus_score(found, [references]).score
        for lang, before in sentences.items():
            values[lang, "directions"] = own[lang].directions
            values[lang, "variance"] = float((before - erased[lang]).var(0).sum() / before.var(0).sum())
        rows += [Score("erasure", dataset, *key, value, method) for key, value in values.items()]
    notes = [f"BLEU is on the first {min(most_lines, usable.sum()):,} lines of the trained directions."]
    return lines.scores("erasure", rows, notes * bool(translated))
