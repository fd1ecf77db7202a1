"""One direction of a model folder as a CTranslate2 model."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from interlingua.errors import UserError
from interlingua.files import atomic
from interlingua.model.folder import ModelFolder, text_files
from interlingua.model.positions import sinusoids
from interlingua.symbols import BOS, EOS, UNK
from interlingua.text.subwords import Subwords

# ctranslate2.specs imports torch if it can, which alone takes longer than translating a page.
_had_torch = "torch" in sys.modules
sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
try:
    from ctranslate2.specs import TransformerSpec
finally:
    if not _had_torch:
        del sys.modules["torch"]


EXPORTED_POSITIONS = 1025  # CTranslate2 reads up to 1,024 tokens unless told otherwise


class InexpressibleError(Exception):
    """The direction has a module that CTranslate2 has no place for."""


def export_for_users(
    folder: ModelFolder, subwords: Mapping[str, Subwords], source: str, target: str, output: Path
) -> None:
    """Its tokens are subwords, and it adds the source's end itself."""
    if output.exists():
        raise UserError(f"{output} is already there; name a new folder")
    names = {lang: own.pieces(range(len(own))) for lang, own in subwords.items()}
    with atomic(output) as partial:
        partial.mkdir()
        try:
            export(folder, source, target, EXPORTED_POSITIONS, partial, names)
        except InexpressibleError as error:
            raise UserError(f"{folder.path} cannot be exported: CTranslate2 has no place for {error}") from None
        for name, content in text_files(folder.path, subwords).items():
            (partial / name).write_bytes(content)


def export(
    folder: ModelFolder,
    source: str,
    target: str,
    positions: int,
    output: Path,
    names: Mapping[str, list[str]] | None = None,
) -> None:
    """Without `names` for each language's subwords, they are named by their ids."""
    shape = folder.shape
    if shape.family == "rnn":
        raise InexpressibleError("a GRU")
    spec = TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), shape.heads, pre_norm=True)
    # Each weight is taken out as it is used, so that one which is left over cannot go unnoticed.
    reading = folder.weights_of(source, "embedding", "encoder")
    weights = folder.weights_of(target, without=("encoder",))
    table = reading.pop("embedding.weight")
    weights |= reading
    if (tag := weights.pop("tag.weight", None)) is not None:
        table[EOS] += tag[0]

    def linear(part: Any, name: str) -> None:
        part.weight, part.bias = weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias")

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias")

    def sublayer(part: Any, name: str, entry: Any, exit_: Any) -> None:
        norm(part.layer_norm, f"{name}.entry.norm")
        linear(entry, f"{name}.entry.linear")
        linear(exit_, f"{name}.exit.linear")

    for stack, prefix in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
        stack.position_encodings.encodings = sinusoids(positions, shape.width)
        norm(stack.layer_norm, f"{prefix}.norm")
        for number, layer in enumerate(stack.layer):
            name = f"{prefix}.layers.{number}"
            sublayer(layer.self_attention, f"{name}.self_attention", *layer.self_attention.linear)
            sublayer(layer.ffn, f"{name}.feed_forward", layer.ffn.linear_0, layer.ffn.linear_1)
            if stack is spec.decoder:
                query, key_value, exit_ = layer.attention.linear
                sublayer(layer.attention, f"{name}.cross_attention", query, exit_)
                linear(key_value, f"{name}.cross_attention.key_value")
    spec.encoder.embeddings[0].weight = table
    spec.decoder.embeddings.weight = written = weights.pop("embedding.weight")
    spec.decoder.projection.weight = written if shape.tie_output else weights.pop("output.weight")
    if weights:
        raise InexpressibleError("adapters" if shape.adapters else min(weights))

    read, words = (names[own] if names else [*map(str, range(folder.vocabularies[own]))] for own in (source, target))
    spec.register_source_vocabulary(read)
    spec.register_target_vocabulary(words)
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = words[BOS], words[EOS], words[UNK]
    spec.config.decoder_start_token, spec.config.add_source_eos = words[folder.starts[target]], bool(names)
    spec.config.layer_norm_epsilon = 1e-5
    spec.validate()
    spec.optimize()
    spec.save(str(output))
