"""Outside models, which are measured beside the variants."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, StringConstraints

from interlingua.config.section import Section

HUB_NAME = r"^\w[\w.-]*(/\w[\w.-]*)?$"
Kind = Literal["encoder", "translator"]
FloatType = Literal["float32", "bfloat16", "float16"]


class Reference(Section):
    model: Annotated[str, StringConstraints(min_length=1)]
    """A Hugging Face name, or a folder."""
    name: Annotated[str, StringConstraints(pattern=r"^[^\t\r\n\"]+$")] | None = None
    """Its heading in tables, and its `variant` in `metrics.tsv`. By default it is `model`."""
    revision: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")] | None = None
    """A branch, tag or commit on the hub."""
    kind: Kind | None = None
    """`encoder` or `translator`. A name with `opus-mt`, `marian`, `m2m100` or `nllb` in it is taken for a
    translator."""
    precision: FloatType = "float32"
    """`float32`, `bfloat16` or `float16`."""

    @property
    def title(self) -> str:
        return self.name or self.model


def _from_text(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


ReferenceOrName = Annotated[Reference, BeforeValidator(_from_text)]
