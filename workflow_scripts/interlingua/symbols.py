"""Fixed ids that arrays, models and decoders agree on."""

from collections.abc import Iterable

BOS, PAD, EOS, UNK = range(4)  # fairseq's order, so that weights carry over row for row

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
NO_TAG = -1  # padding and the end-of-sentence symbol


def start_symbols(languages: Iterable[str], joint: bool) -> dict[str, int]:
    """What each language's decoding starts from. A joint vocabulary has the target tags next after UNK."""
    return {lang: UNK + number if joint else EOS for number, lang in enumerate(sorted(languages), 1)}
