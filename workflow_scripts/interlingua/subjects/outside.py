"""What can be known of an outside model without loading it."""

import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from interlingua.config import find_language
from interlingua.config.references import HUB_NAME, FloatType, Kind, Reference
from interlingua.errors import UserError
from interlingua.files import read_json
from interlingua.layout import file_name
from interlingua.model.folder import DESCRIPTION, ModelFolder, model_files
from interlingua.text import TextPipeline

NO_SEED = 0  # an outside model is scored once, whatever the experiment's seeds
ORIGIN = "origin.json"  # in a downloaded folder: the name and the commit
TRANSLATOR_TYPES = ("marian", "m2m_100")  # NLLB is of the second
_TRANSLATOR_NAMES = re.compile(r"opus-mt|marian|m2m100|nllb", re.IGNORECASE)


class Outside(BaseModel, frozen=True, defer_build=True):
    folder: Path
    kind: Literal["ours"] | Kind
    text: TextPipeline  # by which it divides a line into words
    precision: FloatType = "float32"
    sources: list[str] | None = None  # the languages that it encodes, if it says
    revision: str | None = None  # if the folder does not say

    @property
    def files(self) -> list[Path]:
        return model_files(self.folder) if self.kind == "ours" else [self.folder]

    def reads(self, lang: str) -> bool:
        return self.kind != "translator" and (self.sources is None or bool(find_language(lang, self.sources)))

    def note(self, name: str) -> str:
        revision = read_json(origin)["revision"] if (origin := self.folder / ORIGIN).exists() else self.revision
        return f"{name} is at revision {revision}." if revision else ""

    def check(self) -> None:
        if self.kind != "ours":
            check_extra()


def check_extra() -> None:
    if not find_spec("sentence_transformers"):
        raise UserError("Hugging Face models need an optional package: pip install sentence-transformers")


def download_folder(name: str, revision: str | None = None) -> Path:
    return Path("data/encoders", name + f"@{revision}" * bool(revision))


def is_on_hub(reference: Reference) -> bool:
    return not Path(reference.model).is_dir()


def kind_of(folder: Path) -> Kind:
    if not any((folder / name).is_file() for name in ("config.json", "modules.json")):
        raise UserError(f"{folder} is no model folder: it has neither our {DESCRIPTION} nor Hugging Face's config.json")
    config = read_json(folder / "config.json") if (folder / "config.json").is_file() else {}
    if config.get("model_type") in TRANSLATOR_TYPES:
        return "translator"
    if config.get("is_encoder_decoder"):
        raise UserError(f"{folder}: of encoder-decoders only Marian, M2M100 and NLLB work, not {config['model_type']}")
    return "encoder"


def resolve(reference: Reference, text: TextPipeline) -> Outside:
    """A plan must not change when a model is downloaded, so a hub model's kind follows from its name."""
    if is_on_hub(reference):
        if not re.match(HUB_NAME, reference.model):
            raise UserError(f"{reference.model} is neither a folder nor a Hugging Face name")
        kind = reference.kind or ("translator" if _TRANSLATOR_NAMES.search(reference.model) else "encoder")
        folder = download_folder(reference.model, reference.revision)
        return Outside(folder=folder, kind=kind, text=text, precision=reference.precision)
    if reference.revision:
        raise UserError(f"{reference.model} is a folder, so it has no revision")
    if not ((folder := Path(reference.model)) / DESCRIPTION).exists():
        return Outside(folder=folder, kind=kind_of(folder), text=text, precision=reference.precision)
    model = ModelFolder(folder)
    sources = sorted({own.source for own in model.directions})
    return Outside(folder=folder, kind="ours", text=model.text, precision=reference.precision, sources=sources)


def check_names(names: Iterable[str]) -> None:
    taken: dict[str, str] = {}
    for name in names:
        if (key := file_name(name).casefold()) in taken:
            raise UserError(f"'{name}' and '{taken[key]}' would share their files; give one of them another name")
        taken[key] = name
