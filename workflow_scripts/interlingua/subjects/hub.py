"""Downloading a Hugging Face model's weights, settings and vocabulary. Its code is never fetched."""

import logging
import tempfile
from functools import partial
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

from interlingua.errors import UserError
from interlingua.files import atomic, write_json
from interlingua.subjects.outside import ORIGIN

log = logging.getLogger(__name__)

DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.spm"]
OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def snapshot(name: str, revision: str | None, cache: Path | None = None) -> Path:
    """A folder in the hub's cache, named after its commit."""
    disable_progress_bars()
    fetch = partial(snapshot_download, name, cache_dir=cache, ignore_patterns=OTHER_RUNTIMES)
    try:
        folder = Path(fetch(revision=revision, allow_patterns=[*DESCRIPTIONS, "*.safetensors"]))
        if not any(folder.glob("*.safetensors")):  # transformers reads these as tensors alone
            fetch(revision=folder.name, allow_patterns=["*pytorch_model*.bin"])
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        cause = str(error).strip().partition("\n")[0][:120]
        raise UserError(f"{name} is no folder, and Hugging Face gave no model of that name ({cause})") from None
    return folder


def download(name: str, revision: str | None, output: Path) -> None:
    with atomic(output) as partial_folder, tempfile.TemporaryDirectory(dir=output.parent, prefix=".tmp") as cache:
        folder = snapshot(name, revision, Path(cache))
        for file in filter(Path.is_file, folder.rglob("*")):
            (target := partial_folder / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            target.hardlink_to(file.resolve())
        write_json(partial_folder / ORIGIN, {"model": name, "revision": folder.name})
        log.info("%s at revision %s", name, folder.name)
