"""The model folder: model.json, weights, each language's truecaser and subwords, and what it has seen."""

import json
import shutil
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from interlingua.config import Architecture, Direction, validate
from interlingua.errors import UserError
from interlingua.files import atomic, check_format, read_json, write_json
from interlingua.layout import subwords_name, truecaser_name
from interlingua.model.sharing import start_symbols, stored_name
from interlingua.text import TextPipeline

FORMAT = 2  # a folder that release 0.1 can read, with a bare list for each truecaser, is still written as 1
SINCE_FORMAT_2 = {"sharing", "groups", "adapters", "target_tag", "equal_weights", "added"}
DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"
SEEN = "seen.safetensors"


def model_files(folder: Path) -> list[Path]:
    """They stand for the whole folder, since the description has a checksum of every other file."""
    return [folder / DESCRIPTION, folder / WEIGHTS]


def text_files(folder: Path, languages: Iterable[str]) -> dict[str, bytes]:
    """The truecasers and subword models in a folder, by name."""
    names = [name(lang) for lang in languages for name in (truecaser_name, subwords_name)]
    return {name: (folder / name).read_bytes() for name in names}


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
            self.directions = list(map(Direction, content["directions"]))
            self.text: TextPipeline = content.get("text", "moses")
            self.training: dict[str, Any] = content["training"]
            self.checksums: dict[str, int] = dict(content["crc32"])
        except (KeyError, TypeError) as error:
            raise UserError(f"{path / DESCRIPTION}: damaged (cannot read {error})") from None

    @property
    def starts(self) -> dict[str, int]:
        return start_symbols(self.shape, self.vocabularies)

    @property
    def files(self) -> list[str]:
        return [*self.checksums, DESCRIPTION]

    def copy_to(self, path: Path) -> None:
        self.verify()
        with atomic(path) as folder:
            folder.mkdir()
            for name in self.files:
                shutil.copyfile(self.path / name, folder / name)

    def verify(self) -> None:
        for name, checksum in self.checksums.items():
            if not (self.path / name).is_file() or _crc32(self.path / name) != checksum:
                raise UserError(f"{self.path / name} is missing or damaged; copy the model folder again")

    def weights(self, *prefixes: str) -> dict[str, np.ndarray]:
        """The tensors whose names start with any of `prefixes`, in float32."""
        with safe_open(self.path / WEIGHTS, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(prefixes)]  # noqa: SIM118
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}

    def weights_of(self, lang: str, *parts: str, without: tuple[str, ...] = ()) -> dict[str, np.ndarray]:
        """All that a language uses, or those `parts`, by their names within it, such as `encoder.norm.bias`."""
        with safe_open(self.path / WEIGHTS, "numpy") as file:
            stored = file.keys()
        within = {name: name.split(".", 2)[2] for name in stored if name.startswith("languages.")}
        used = [
            name
            for name, own in within.items()
            if own.startswith(parts or "") and not own.startswith(without)
            if stored_name(self.shape, lang, own) == name
        ]
        return {within[name]: weight for name, weight in self.weights(*used).items()}


def write_model(
    path: Path,
    shape: Architecture,
    weights: Mapping[str, np.ndarray],
    languages: Collection[str],
    files: Mapping[str, bytes],
    directions: Sequence[str],
    training: Mapping[str, object],
) -> None:
    """`files` are the others that the folder holds, by name."""
    with atomic(path) as folder:
        folder.mkdir()
        for name, data in files.items():
            (folder / name).write_bytes(data)
        save_file(dict(weights), folder / WEIGHTS)
        (folder / WEIGHTS).chmod(folder.stat().st_mode & 0o666)  # safetensors ignores the umask
        learnt = [json.loads(files[truecaser_name(lang)]) for lang in languages]
        described = [own["text"] for own in learnt if isinstance(own, dict)]
        unused = SINCE_FORMAT_2 - shape.model_dump(exclude_defaults=True).keys()
        content = {
            "format": FORMAT if described or unused != SINCE_FORMAT_2 else 1,
            "text": described[0] if described else "moses",
            "model": shape.model_dump(exclude=unused),
            "vocabularies": {lang: len(weights[stored_name(shape, lang, "embedding.weight")]) for lang in languages},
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
