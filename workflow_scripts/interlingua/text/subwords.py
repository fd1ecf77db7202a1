"""Byte-pair encoding of tokens. Byte fallback means that no text is ever unknown."""

import io
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import sentencepiece

from interlingua.errors import UserError
from interlingua.files import squeeze
from interlingua.symbols import BOS, EOS, PAD, UNK

WORD_START = "▁"
FIXED_PIECES = 4 + 256  # the symbols and the bytes
COVERAGE, LEAST_COVERAGE = 0.9999, 0.98  # of the text's characters; SentencePiece takes no less than the second
USUAL_ALPHABET = 200
BYTES_PER_MERGE, FEWEST_MERGES = 150, 300  # a subword needs a few dozen examples
_STAND_IN = "\ufdd0"  # a Unicode noncharacter, for a literal ▁ in the text
# A decoder may emit any byte. A control character would break the line, and half a character is none.
_RESTORED = {ord(_STAND_IN): WORD_START, 0xFFFD: "", **dict.fromkeys(range(32), " ")}


def suitable_size(word_counts: Mapping[str, int], most: int) -> int:
    """Fewer than `most` for a small corpus; and more by the characters of a script that has thousands."""
    alphabet = len(_characters(word_counts))
    text_bytes = sum(count * (len(word.encode()) + 1) for word, count in word_counts.items())
    learnable = FIXED_PIECES + min(alphabet, USUAL_ALPHABET) + max(FEWEST_MERGES, text_bytes // BYTES_PER_MERGE)
    return min(most, learnable) + max(0, alphabet - USUAL_ALPHABET)


def _characters(word_counts: Mapping[str, int]) -> np.ndarray:
    """How much of the text the commonest 1, 2, ... characters cover, up to COVERAGE."""
    words = [WORD_START + word for word in word_counts]
    points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    counts = np.bincount(points, np.repeat(list(word_counts.values()), list(map(len, words))))
    covered = np.sort(counts[counts > 0])[::-1].cumsum() / counts.sum()
    return covered[: np.searchsorted(covered, COVERAGE) + 1]


def _coverage(word_counts: Mapping[str, int], size: int) -> float:
    """Characters for which a vocabulary has no room are left to their bytes."""
    covered, room = _characters(word_counts), size - FIXED_PIECES
    if len(covered) <= room:
        return COVERAGE
    if (share := float(covered[max(0, room * 3 // 4 - 1)])) < LEAST_COVERAGE:
        needed = FIXED_PIECES + int(np.searchsorted(covered, LEAST_COVERAGE) + 2) * 4 // 3
        raise UserError(f"vocabulary: {size:,} subwords cannot hold this script's characters; allow {needed:,} or more")
    return share


def learn_subwords(word_counts: Mapping[str, int], size: int, targets: Sequence[str] = ()) -> bytes:
    """A model of at most `size` pieces; fewer if the text has too few words. No text gives a target's tag."""
    model = io.BytesIO()
    rows = (f"{word.replace(WORD_START, _STAND_IN)}\t{count}" for word, count in sorted(word_counts.items()))
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=rows,
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=_coverage(word_counts, size - len(targets)),
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            bos_id=BOS,
            pad_id=PAD,
            eos_id=EOS,
            unk_id=UNK,
            control_symbols=[f"<2{lang}>" for lang in sorted(targets)],
            num_threads=1,  # it is stored in the model, whose bytes must not depend on the machine
            minloglevel=2,
        )
    except RuntimeError as error:
        raise UserError(f"vocabulary: cannot learn {size} subwords ({error})") from None
    return model.getvalue()


class Subwords:
    def __init__(self, model: bytes) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._word = lru_cache(maxsize=2**19)(lambda word: self._processor.encode(word.replace(WORD_START, _STAND_IN)))

    def __len__(self) -> int:
        return int(self._processor.vocab_size())

    def encode(self, tokens: str) -> list[int]:
        """Ids, ending in EOS."""
        return [*chain.from_iterable(map(self._word, tokens.split())), EOS]

    def decode(self, ids: Sequence[int]) -> str:
        return squeeze(self._processor.decode(list(ids)).translate(_RESTORED))

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return list(self._processor.id_to_piece(list(ids)))

    def ids_of(self, pieces: Sequence[str]) -> list[int]:
        ids = self._processor.piece_to_id(list(pieces))
        if UNK in ids:
            raise UserError(f"'{pieces[ids.index(UNK)]}' is no subword of this language")
        return list(ids)

    @cached_property
    def starts_word(self) -> np.ndarray:
        """[vocabulary] of booleans."""
        pieces = self._processor.id_to_piece(list(range(len(self))))
        return np.array([piece.startswith(WORD_START) for piece in pieces])
