"""pairs.npz: each bitext as rows of two sentence numbers. A language's validation sentences come first."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from interlingua.config import Pair
from interlingua.files import atomic
from interlingua.layout import Layout


def write_bitexts(
    layout: Layout, training: Mapping[Pair, np.ndarray], valid: Mapping[Pair, np.ndarray], counts: Mapping[str, int]
) -> None:
    """`valid` is empty if all languages share their validation rows. `counts` are each language's."""
    arrays: dict[str, Any] = {"valid_rows": min(counts.values())}
    arrays |= {"-".join(pair): rows for pair, rows in training.items()}
    arrays |= {f"valid.{'-'.join(pair)}": rows for pair, rows in valid.items()}
    arrays |= {f"valid_rows.{lang}": count for lang, count in counts.items() if valid}
    with atomic(layout.pairs) as partial:
        np.savez(partial, allow_pickle=False, **arrays)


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
        if f"valid_rows.{pair[0]}" in stored.files:
            return stored.get(f"valid.{'-'.join(pair)}")
        return np.arange(stored["valid_rows"]).repeat(2).reshape(-1, 2)
