"""From lines of text to a search's sentences, and from its hypotheses back to lines."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from interlingua.inference.hypotheses import Found, best_choices
from interlingua.inference.sentences import split_long
from interlingua.text.pipeline import Pipeline

Search = Callable[[list[list[int]]], list[list[Found]]]


class Written(NamedTuple):
    text: str
    tokens: list[str]  # the decoder's, for each sentence
    score: float


def translate_lines(
    lines: Sequence[str], reader: Pipeline, writer: Pipeline, search: Search, count: int
) -> list[list[Written]]:
    """Each line's `count` best. A sentence that occurs twice is searched once."""
    sentences = {line: reader.sentences(line) for line in dict.fromkeys(lines)}
    parts = {own.tokens: list(split_long(own.tokens, reader.subwords)) for own in chain(*sentences.values())}
    results = iter(search([*chain(*parts.values())]))
    found = {tokens: list(islice(results, len(own))) for tokens, own in parts.items()}
    translations: dict[str, list[Written]] = {line: [] for line in sentences}
    for line, own in sentences.items():
        for score, chosen in best_choices([part for sentence in own for part in found[sentence.tokens]], count):
            pieces = iter(chosen)
            tokens = [writer.subwords.decode([*chain(*islice(pieces, len(parts[one.tokens])))]) for one in own]
            translations[line].append(Written(writer.line(own, tokens), tokens, score))
    return [translations[line] for line in lines]
