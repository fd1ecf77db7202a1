"""From tokenised sentences to vocabularies, and to the arrays that training maps into memory."""

import logging
from array import array
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np

from interlingua.errors import UserError
from interlingua.files import atomic, read_json, read_lines, write_json
from interlingua.layout import JOINT, Layout, subwords_name, truecaser_name
from interlingua.symbols import EOS, NO_TAG
from interlingua.text.subwords import Subwords, learn_subwords
from interlingua.text.truecase import Truecaser, learn_truecaser

log = logging.getLogger(__name__)


def vocabulary(layout: Layout, lang: str, size: int, base_model: Path | None) -> None:
    """Learn the truecaser and the subwords from training text alone, or keep the base model's."""
    if base_model and (inherited := base_model / subwords_name(lang)).exists():
        _write_vocabulary(layout, lang, read_json(base_model / truecaser_name(lang)), inherited.read_bytes())
    else:
        truecaser, counts = _learn_truecaser(layout, lang)
        _write_vocabulary(layout, lang, truecaser.forms, learn_subwords(counts, size))


def joint_vocabulary(layout: Layout, languages: list[str], size: int) -> None:
    """Each language gets a copy of the one subword model, so that nothing downstream knows the difference."""
    learnt = {lang: _learn_truecaser(layout, lang) for lang in languages}
    model = learn_subwords(sum((counts for _, counts in learnt.values()), Counter()), size, languages)
    for lang, (truecaser, _) in learnt.items():
        _write_vocabulary(layout.using(JOINT), lang, truecaser.forms, model)


def _learn_truecaser(layout: Layout, lang: str) -> tuple[Truecaser, Counter[str]]:
    valid_rows = int(np.load(layout.pairs)["valid_rows"])
    return learn_truecaser(islice(read_lines(layout.tokens(lang)), valid_rows, None))


def _write_vocabulary(layout: Layout, lang: str, forms: list[str], model: bytes) -> None:
    write_json(layout.truecaser(lang), forms, indent=None)
    with atomic(layout.subwords(lang)) as partial:
        partial.write_bytes(model)


def binarize(layout: Layout, lang: str, vocabulary: str) -> None:
    layout = layout.using(vocabulary)
    truecase, subwords = Truecaser(read_json(layout.truecaser(lang))), Subwords(layout.subwords(lang).read_bytes())
    ids, offsets = array("H" if len(subwords) <= 2**16 else "i"), array("q", [0])
    for line in read_lines(layout.tokens(lang)):
        ids.extend(subwords.encode(truecase(line)))
        offsets.append(len(ids))
    log.info("%s: %s sentences, %s tokens, %s subwords", lang, len(offsets) - 1, len(ids), len(subwords))
    save_array(layout.array(lang, "ids"), np.asarray(ids))
    save_array(layout.array(lang, "offsets"), np.asarray(offsets))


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
