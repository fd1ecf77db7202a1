"""Translating and encoding with a model folder."""

from typing import Literal

# Of a beam search. CTranslate2 runs int8, and torch the two of 16 bits.
Precision = Literal["float32", "int8", "bfloat16", "float16"]
