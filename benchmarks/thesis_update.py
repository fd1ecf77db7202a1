"""The thesis's model and recipe, and random ids with lengths like Europarl's. Needs only numpy."""

from itertools import combinations, permutations
from types import SimpleNamespace
from typing import Any

import numpy as np

from interlingua.symbols import EOS, NO_TAG
from interlingua.training.batches import Bitext, Store

LANGUAGES = ("de", "en", "es", "fr")
SCHEDULE = {f"{source}-{target}": "n-n" for source, target in permutations(LANGUAGES, 2)}
RECIPE: Any = SimpleNamespace(
    optimizer="adam", adam_betas=(0.9, 0.98), weight_decay=0, clip_norm=0, label_smoothing=0.1, pos_weight=1,
    learning_rate=1e-3, warmup_updates=4000, warmup_start=1e-7, decay_until=0, contrastive_weight=0,
    self_training=0, denoising=0, running_average=0,
)  # fmt: skip


def shape_of(width: int, layers: int, dropout: float) -> Any:
    """Stands in for config.Architecture, which needs pydantic."""
    return SimpleNamespace(
        width=width, feed_forward=4 * width, heads=max(1, width // 64), encoder_layers=layers, decoder_layers=layers,
        dropout=dropout, tie_output=False, pos_head="shared", family="specific", adapters=0, added=(),
        target_tag="decoder", sharing=SimpleNamespace(embeddings=None, encoder=None, decoder=None, output=None),
    )  # fmt: skip


def bitexts(vocabulary: int, batch_tokens: int, sentences: int = 50_000) -> list[Bitext]:
    random, stores = np.random.default_rng(1), {}
    typical = random.gamma(3, 10, sentences)
    for lang in LANGUAGES:
        offsets = np.cumsum([0, *np.clip(typical * random.normal(1, 0.1, sentences), 2, 150).astype(int)])
        ids = random.integers(4, vocabulary, offsets[-1])
        ids[offsets[1:] - 1] = EOS
        stores[lang] = Store(ids, offsets, np.where(ids == EOS, NO_TAG, ids % 17))
    rows = np.arange(sentences).repeat(2).reshape(-1, 2)
    return [Bitext(pair, rows, stores, batch_tokens, 1) for pair in combinations(LANGUAGES, 2)]
