"""From tokenised sentences to the arrays that training maps into memory."""

import logging
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from interlingua.errors import UserError
from interlingua.files import atomic, read_lines
from interlingua.layout import Layout
from interlingua.symbols import EOS, NO_TAG
from interlingua.text.pipeline import open_pipeline
from interlingua.text.subwords import Subwords

log = logging.getLogger(__name__)


def binarize(layout: Layout, lang: str, vocabulary: str) -> None:
    layout = layout.using(vocabulary)
    pipeline = open_pipeline(layout.text, lang)
    write_ids(layout, lang, map(pipeline.truecase, read_lines(layout.tokens(lang))), pipeline.subwords)


def write_ids(layout: Layout, name: str, lines: Iterable[str], subwords: Subwords) -> None:
    ids, offsets = array("H" if len(subwords) <= 2**16 else "i"), array("q", [0])
    for line in lines:
        ids.extend(subwords.encode(line))
        offsets.append(len(ids))
    log.info("%s: %s sentences, %s tokens, %s subwords", name, len(offsets) - 1, len(ids), len(subwords))
    save_array(layout.array(name, "ids"), np.asarray(ids))
    save_array(layout.array(name, "offsets"), np.asarray(offsets))


def align_tags(layout: Layout, lang: str, vocabulary: str, shards: int) -> None:
    layout = layout.using(vocabulary)
    word_tags = np.concatenate([np.load(layout.word_tags(lang, f"shard{shard}")) for shard in range(shards)])
    starts_word = Subwords(layout.subwords(lang).read_bytes()).starts_word
    save_array(layout.array(lang, "tags"), spread_tags(np.load(layout.array(lang, "ids")), starts_word, word_tags))


def spread_tags(ids: np.ndarray, starts_word: np.ndarray, word_tags: np.ndarray) -> np.ndarray:
    """Each subword takes its word's tag; EOS has none."""
    words = np.cumsum(starts_word[ids], dtype=np.int32)
    if words[-1] != len(word_tags):
        raise UserError(f"{len(word_tags):,} tags for {words[-1]:,} words: the tags are from other text; rerun `tag`")
    return np.where(ids == EOS, NO_TAG, word_tags[words - 1]).astype(np.int8)


def save_array(path: Path, values: np.ndarray) -> None:
    with atomic(path) as partial:
        np.save(partial, values)
