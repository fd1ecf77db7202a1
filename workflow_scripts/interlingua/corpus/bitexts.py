"""pairs.npz: each bitext as rows of two sentence numbers. A language's validation sentences come first."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.config import Pair
from interlingua.files import atomic
from interlingua.layout import Layout


def write_bitexts(
    layout: Layout,
    training: Mapping[Pair, np.ndarray],
    valid: Mapping[Pair, np.ndarray],
    counts: Mapping[str, int],
    monolingual: Sequence[np.ndarray] = (),
) -> None:
    """`valid` is empty if all languages share their validation rows. `counts` are each language's;
    one with only monolingual text may have none."""
    arrays: dict[str, Any] = {"valid_rows": min(filter(None, counts.values()), default=0)}
    arrays |= {"-".join(pair): rows for pair, rows in training.items()}
    arrays |= {f"valid.{'-'.join(pair)}": rows for pair, rows in valid.items()}
    arrays |= {f"valid_rows.{lang}": count for lang, count in counts.items() if valid or not count}
    arrays |= {f"monolingual.{number}": rows for number, rows in enumerate(monolingual)}
    _save(layout.pairs, arrays)


def origins_file(layout: Layout) -> Path:
    """For each row of a bitext, the two corpora that its sides come from. They differ if it was joined on the pivot."""
    return layout.pairs.with_name("origins.npz")


def write_origins(layout: Layout, origins: Mapping[Pair, np.ndarray]) -> None:
    _save(origins_file(layout), {"-".join(pair): own.astype(np.int16) for pair, own in origins.items()})


def _save(path: Path, arrays: dict[str, Any]) -> None:
    with atomic(path) as partial:
        np.savez(partial, allow_pickle=False, **arrays)


def origins_of(layout: Layout, pair: Pair) -> np.ndarray:
    with np.load(origins_file(layout)) as stored:
        return np.asarray(stored["-".join(pair)])


def monolingual_rows(layout: Layout, number: int) -> np.ndarray:
    with np.load(layout.pairs) as stored:
        return np.asarray(stored[f"monolingual.{number}"])


def valid_count(layout: Layout, lang: str) -> int:
    with np.load(layout.pairs) as stored:
        return int(stored.get(f"valid_rows.{lang}", stored["valid_rows"]))


def has_bitext(layout: Layout, pair: Pair) -> bool:
    """One that came out too small through the pivot has none."""
    with np.load(layout.pairs) as stored:
        return "-".join(sorted(pair)) in stored.files


def training_rows(layout: Layout, pair: Pair) -> np.ndarray:
    with np.load(layout.pairs) as stored:
        return np.asarray(stored["-".join(pair)])


def valid_rows(layout: Layout, pair: Pair) -> np.ndarray | None:
    with np.load(layout.pairs) as stored:
        if any(f"valid_rows.{lang}" in stored.files for lang in pair):
            return stored.get(f"valid.{'-'.join(pair)}")
        return np.arange(stored["valid_rows"]).repeat(2).reshape(-1, 2)
