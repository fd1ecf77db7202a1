"""From a raw line to subword ids and tags, and back."""

from typing import Literal

TextPipeline = Literal["reversible", "moses"]
