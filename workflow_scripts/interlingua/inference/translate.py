"""Beam search with CTranslate2, on the CPU."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import nlargest
from pathlib import Path

import ctranslate2

from interlingua.inference.export import export
from interlingua.inference.hypotheses import Found
from interlingua.inference.length_cap import length_cap
from interlingua.inference.sentences import MAX_PART_TOKENS, search_batches
from interlingua.model.folder import ModelFolder
from interlingua.symbols import EOS, UNK

CPU_INFO = Path("/proc/cpuinfo")
INSTRUCTIONS = "CT2_FORCE_CPU_ISA"


@contextmanager
def widest_instructions() -> Iterator[None]:
    """CTranslate2 uses AVX-512 in its own kernels only if told to, and reads that once, in its first search.

    It speeds up int8. It is set for float32 too, or results would depend on which of them a process used first.
    It is unset afterwards, since a process that this one starts may run on another machine.
    """
    if INSTRUCTIONS in os.environ or not (CPU_INFO.exists() and "avx512_vnni" in CPU_INFO.read_text()):
        yield
        return
    os.environ[INSTRUCTIONS] = "AVX512"
    try:
        yield
    finally:
        os.environ.pop(INSTRUCTIONS, None)


class Translator:
    def __init__(self, folder: ModelFolder, source: str, target: str, threads: int, precision: str = "float32") -> None:
        """`precision` is float32 or int8. The weights are quantised as they are loaded."""
        with tempfile.TemporaryDirectory() as exported, widest_instructions():
            export(folder, source, target, length_cap(MAX_PART_TOKENS) + 1, Path(exported))
            self._engine = ctranslate2.Translator(
                exported, compute_type=precision, inter_threads=threads, intra_threads=1
            )
            self._engine.translate_batch([_named([UNK, EOS])], beam_size=1, max_decoding_length=1)  # a first search

    def search(self, sentences: Sequence[list[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        return [own[0].ids for own in self.best_few(sentences, beam, length_penalty, 1)]

    def best_few(
        self, sentences: Sequence[list[int]], beam: int, length_penalty: float, count: int
    ) -> list[list[Found]]:
        """CTranslate2 lets a hypothesis stop at the length cap for free, so an endless loop would beat a finished
        sentence. Where one is among the best, the hypotheses are scored again with their end, as fairseq scores them.
        """

        def best(odds: Iterable[float], hypotheses: list[list[str]]) -> list[Found]:
            scores = [own / (len(pieces) + 1) ** length_penalty for own, pieces in zip(odds, hypotheses, strict=True)]
            order = nlargest(count, range(len(scores)), key=scores.__getitem__)
            return [Found(scores[index], list(map(int, hypotheses[index]))) for index in order]

        found, doubtful = [], {}
        for index, result in enumerate(self._likeliest(sentences, beam)):
            hypotheses = result.hypotheses
            found.append(best(result.scores, hypotheses))
            if any(len(own.ids) == length_cap(len(sentences[index])) for own in found[-1]):
                sources = [_named(sentences[index])] * len(hypotheses)
                scoring = self._engine.score_batch(sources, hypotheses, max_input_length=0, asynchronous=True)
                doubtful[index] = scoring, hypotheses
        for index, (scoring, hypotheses) in doubtful.items():
            found[index] = best((sum(one.result().log_probs) for one in scoring), hypotheses)
        return found

    def _likeliest(self, sentences: Sequence[list[int]], beam: int) -> list[ctranslate2.TranslationResult]:
        """Each sentence's `beam` likeliest hypotheses, with their log-probabilities.

        Where more have ended, those left out are no likelier and no longer than one that is kept.
        """
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for batch, cap in search_batches(sentences, beam):
            results = self._engine.translate_batch(
                [_named(sentences[index]) for index in batch],
                beam_size=beam,
                num_hypotheses=beam,
                return_scores=True,
                length_penalty=1e-9,  # leaves the scores as they are; zero would change when the search stops
                max_input_length=0,
                max_decoding_length=cap,
                asynchronous=True,
            )
            pending.update(zip(batch, results, strict=True))
        return [pending[index].result() for index in range(len(sentences))]


def _named(ids: list[int]) -> list[str]:
    return list(map(str, ids))
