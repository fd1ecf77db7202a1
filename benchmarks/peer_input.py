"""What eole and MAMMOTH are given: our arrays as text whose words are subword ids, and an environment."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from interlingua.config import Direction
from interlingua.files import write_lines
from interlingua.symbols import UNK
from interlingua.training import fairseq_bridge
from interlingua.training.batches import Bitext
from interlingua.training.task import Task


def environment(threads: int) -> dict[str, str]:
    """bf16 builds a kernel for each shape of product, so a peer gets as large a cache of them as we take."""
    return fairseq_bridge.environment(threads) | {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8192"}


def write_vocabulary(task: Task, lang: str, folder: Path) -> str:
    """Without the four special symbols, which the peer adds."""
    file = folder / f"vocabulary.{lang}"
    write_lines(file, (f"{piece}\t1" for piece in range(UNK + 1, task.vocabularies[lang])))
    return str(file)


def bitext_of(task: Task, direction: Direction) -> Bitext:
    return next(own for own in task.bitexts() if set(own.languages) == set(direction.languages))


def write_corpus(bitext: Bitext, order: Iterable[int], direction: Direction, folder: Path) -> dict[str, str]:
    """The rows of `order` without their EOS, which the peer adds. Both peers name the files by these keys."""
    rows, files = bitext.rows[np.fromiter(order, int)], {}
    for key, lang in zip(("path_src", "path_tgt"), direction.languages, strict=True):
        side, file = bitext.stores[lang].take(rows[:, bitext.languages.index(lang)]), folder / f"{direction}.{lang}"
        sentences = np.split(side.ids, np.cumsum(side.lengths)[:-1])
        write_lines(file, (" ".join(map(str, ids[:-1].tolist())) for ids in sentences))
        files[key] = str(file)
    return files
