"""How lines are cut up and batched for a beam search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from interlingua.files import chunks
from interlingua.inference.length_cap import length_cap
from interlingua.symbols import EOS
from interlingua.text.reversible import JOINER
from interlingua.text.subwords import Subwords

# A model loses text in lines far longer than any that it was trained on, so those go in parts.
MAX_PART_TOKENS = 256
SENTENCE_ENDS = frozenset(joiner + stop for stop in ".!?;" for joiner in ("", JOINER))
BATCH_SENTENCES, BATCH_HYPOTHESES = 32, 640


def search_batches(sentences: Sequence[list[int]], beam: int) -> Iterator[tuple[list[int], int]]:
    """Indices of sentences of like length, the longest first; and the length cap that they share."""
    by_cap = defaultdict(list)
    for index in sorted(range(len(sentences)), key=lambda index: -len(sentences[index])):
        by_cap[length_cap(len(sentences[index]))].append(index)
    size = max(1, min(BATCH_SENTENCES, BATCH_HYPOTHESES // beam))
    return ((batch, cap) for cap, indices in by_cap.items() for batch in chunks(indices, size))


def split_long(tokens: str, subwords: Subwords) -> Iterator[list[int]]:
    """A line as id sequences that fit: none if it is blank, its sentences if it is very long."""
    ids = subwords.encode(tokens)
    if len(ids) <= MAX_PART_TOKENS:
        if tokens:
            yield ids
        return
    part: list[int] = []
    for word in tokens.split():
        for pieces in chunks(subwords.encode(word)[:-1], MAX_PART_TOKENS - 1):
            if len(part) + len(pieces) >= MAX_PART_TOKENS:
                yield [*part, EOS]
                part = []
            part += pieces
        if word in SENTENCE_ENDS:
            yield [*part, EOS]
            part = []
    if part:
        yield [*part, EOS]
