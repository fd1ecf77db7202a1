"""`eole`, for eole's own Python, without its dropout inside the feed-forward layer: our model has none there."""

from typing import Any

import torch
from eole.bin.main import main
from eole.modules.transformer_mlp import MLP

build = MLP.__init__


def build_without_inner_dropout(layer: Any, *given: Any, **options: Any) -> None:
    build(layer, *given, **options)
    layer.dropout_1 = torch.nn.Identity()


MLP.__init__ = build_without_inner_dropout

if __name__ == "__main__":
    main()
