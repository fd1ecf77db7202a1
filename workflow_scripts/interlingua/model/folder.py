"""The model folder: model.json, safetensors weights, and each language's truecaser and subwords."""

import shutil
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from interlingua.config import Architecture, validate
from interlingua.errors import UserError
from interlingua.files import atomic, check_format, read_json, write_json
from interlingua.layout import subwords_name, truecaser_name
from interlingua.symbols import start_symbols

FORMAT = 1
DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / DESCRIPTION).is_file():
            raise UserError(f"{path} is not a model folder: it has no {DESCRIPTION}")
        content = read_json(path / DESCRIPTION)
        check_format(path / DESCRIPTION, content.get("format") if isinstance(content, dict) else None, FORMAT)
        try:
            self.shape = validate(Architecture, content["model"], f"{path / DESCRIPTION}: model.")
            self.vocabularies: dict[str, int] = dict(content["vocabularies"])
            self.directions: list[str] = list(content["directions"])
            self.training: dict[str, Any] = content["training"]
            self.checksums: dict[str, int] = dict(content["crc32"])
        except (KeyError, TypeError) as error:
            raise UserError(f"{path / DESCRIPTION}: damaged (cannot read {error})") from None

    @property
    def starts(self) -> dict[str, int]:
        return start_symbols(self.vocabularies, self.shape.joint)

    def verify(self) -> None:
        for name, checksum in self.checksums.items():
            if not (self.path / name).is_file() or _crc32(self.path / name) != checksum:
                raise UserError(f"{self.path / name} is missing or damaged; copy the model folder again")

    def weights(self, *prefixes: str) -> dict[str, np.ndarray]:
        """The tensors whose names start with any of `prefixes`, in float32."""
        with safe_open(self.path / WEIGHTS, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(prefixes)]  # noqa: SIM118
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}


def write_model(
    path: Path,
    shape: Architecture,
    weights: Mapping[str, np.ndarray],
    text_folders: Mapping[str, Path],
    directions: Sequence[str],
    training: Mapping[str, object],
) -> None:
    """`text_folders` says, for each language, where its truecaser and subword model lie."""
    with atomic(path) as folder:
        folder.mkdir()
        for lang, source in text_folders.items():
            for name in (truecaser_name(lang), subwords_name(lang)):
                shutil.copyfile(source / name, folder / name)
        save_file(dict(weights), folder / WEIGHTS)
        (folder / WEIGHTS).chmod(folder.stat().st_mode & 0o666)  # safetensors ignores the umask
        content = {
            "format": FORMAT,
            "model": shape.model_dump(),
            "vocabularies": {
                lang: len(weights[f"languages.{shape.owner(lang)}.embedding.weight"]) for lang in text_folders
            },
            "directions": list(directions),
            "crc32": {file.name: _crc32(file) for file in sorted(folder.iterdir())},
            "training": training,
        }
        write_json(folder / DESCRIPTION, content)


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
