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
        """The best translation of each id sequence, in order.

        CTranslate2 lets a hypothesis stop at the length cap for free, so an endless loop would beat a finished
        sentence. Where one has won, all the hypotheses are scored again with their end, as fairseq scores them.
        """
        found = [own[0] for own in self._hypotheses(sentences, beam, length_penalty)]
        caps = [length_cap(len(ids)) for ids in sentences]
        cut = [index for index, pieces in enumerate(found) if beam > 1 and len(pieces) == caps[index]]
        # These searches ran to the cap, so more patience changes nothing but how many hypotheses may be returned.
        every = {"patience": 2, "num_hypotheses": 2 * beam}
        rivals = self._hypotheses([sentences[index] for index in cut], beam, length_penalty, **every)
        pending = [
            self._engine.score_batch([_named(sentences[index])] * len(own), own, max_input_length=0, asynchronous=True)
            for index, own in zip(cut, rivals, strict=True)
        ]
        for index, own, results in zip(cut, rivals, pending, strict=True):
            odds = (result.result().log_probs for result in results)
            found[index] = max(zip((sum(one) / len(one) ** length_penalty for one in odds), own, strict=True))[1]
        return [list(map(int, pieces)) for pieces in found]

    def _hypotheses(
        self, sentences: Sequence[list[int]], beam: int, length_penalty: float, **options: int
    ) -> list[list[list[str]]]:
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for batch, cap in search_batches(sentences):
            results = self._engine.translate_batch(
                [_named(sentences[index]) for index in batch],
                beam_size=beam,
                length_penalty=length_penalty,
                max_input_length=0,
                max_decoding_length=cap,
                asynchronous=True,
                **options,
            )
            pending.update(zip(batch, results, strict=True))
        return [pending[index].result().hypotheses for index in range(len(sentences))]


def _named(ids: list[int]) -> list[str]:
    return list(map(str, ids))
