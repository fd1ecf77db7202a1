"""Beam search with CTranslate2, in float32 on the CPU."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from interlingua.inference.export import export
from interlingua.inference.sentences import MAX_PART_TOKENS, length_cap, search_batches
from interlingua.model.folder import ModelFolder


class Translator:
    def __init__(self, folder: ModelFolder, source: str, target: str, threads: int) -> None:
        with tempfile.TemporaryDirectory() as exported:
            export(folder, source, target, length_cap(MAX_PART_TOKENS) + 1, Path(exported))
            self._engine = ctranslate2.Translator(
                exported, compute_type="float32", inter_threads=threads, intra_threads=1
            )

    def search(self, sentences: Sequence[list[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for batch, cap in search_batches(sentences):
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
