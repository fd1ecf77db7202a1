"""Byte-pair encoding of Moses tokens. Byte fallback means that no text is ever unknown."""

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
_STAND_IN = "\ufdd0"  # a Unicode noncharacter, for a literal ▁ in the text
# A decoder may emit any byte, and a control character would break the line or the file.
_RESTORED = {ord(_STAND_IN): WORD_START, **dict.fromkeys(range(32), " ")}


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
            character_coverage=0.9999,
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

    @cached_property
    def starts_word(self) -> np.ndarray:
        """[vocabulary] of booleans."""
        pieces = self._processor.id_to_piece(list(range(len(self))))
        return np.array([piece.startswith(WORD_START) for piece in pieces])
