"""A model's shape."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from interlingua.config.section import Fraction, Section, require
from interlingua.layout import JOINT, OWN


class Architecture(Section):
    width: Annotated[int, Field(ge=8, multiple_of=4)]
    feed_forward: PositiveInt
    heads: PositiveInt
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    dropout: Fraction
    tie_output: bool = False
    pos_head: Literal["none", "individual", "shared"] = "none"
    family: Literal["specific", "universal", "rnn"] = "specific"

    @property
    def joint(self) -> bool:
        """Whether all languages have one encoder, one decoder and one vocabulary."""
        return self.family != "specific"

    @property
    def vocabulary(self) -> str:
        return JOINT if self.joint else OWN

    @property
    def arrays(self) -> tuple[str, ...]:
        """Those of each language that its training reads."""
        return ("ids", "offsets") if self.pos_head == "none" else ("ids", "offsets", "tags")

    def owner(self, lang: str) -> str:
        """The name under which a language's modules are stored."""
        return JOINT if self.joint else lang

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        require(self.width % self.heads == 0, f"width {self.width} is no multiple of heads {self.heads}")
        return self
