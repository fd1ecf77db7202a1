"""Beam search with CTranslate2, in float32 on the CPU."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import ctranslate2

from interlingua.files import chunks
from interlingua.inference.export import export
from interlingua.model.folder import ModelFolder
from interlingua.symbols import EOS
from interlingua.text.subwords import Subwords

# A model loses text in lines far longer than any that it was trained on, so those go in parts.
MAX_PART_TOKENS = 256
SENTENCE_ENDS = frozenset(".!?;")
BATCH_SENTENCES = 32


def length_cap(source_tokens: int) -> int:
    """Depends on the sentence alone. Rounded up, since a batch must share one cap."""
    return 2 * (source_tokens + -source_tokens % 8) + 10


class Translator:
    def __init__(self, folder: ModelFolder, source: str, target: str, threads: int) -> None:
        with tempfile.TemporaryDirectory() as exported:
            export(folder, source, target, length_cap(MAX_PART_TOKENS) + 1, Path(exported))
            self._engine = ctranslate2.Translator(
                exported, compute_type="float32", inter_threads=threads, intra_threads=1
            )

    def search(self, sentences: Sequence[list[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        by_cap = defaultdict(list)
        for index in sorted(range(len(sentences)), key=lambda index: -len(sentences[index])):
            by_cap[length_cap(len(sentences[index]))].append(index)
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for cap, indices in by_cap.items():
            for batch in chunks(indices, BATCH_SENTENCES):
                results = self._engine.translate_batch(
                    [list(map(str, sentences[index])) for index in batch],
                    beam_size=beam,
                    length_penalty=length_penalty,
                    max_input_length=0,
                    max_decoding_length=cap,
                    asynchronous=True,
                )
                pending.update(zip(batch, results, strict=True))
        return [list(map(int, pending[index].result().hypotheses[0])) for index in range(len(sentences))]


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
