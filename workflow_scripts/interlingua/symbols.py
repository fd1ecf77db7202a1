"""Fixed ids that arrays, models and decoders agree on."""

BOS, PAD, EOS, UNK = range(4)  # fairseq's order, so that weights carry over row for row

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
NO_TAG = -1  # padding and the end-of-sentence symbol
