"""An open model folder. Each language's parts are loaded when they are first needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, get_args

from interlingua.config import find_language
from interlingua.errors import UserError
from interlingua.inference import Precision
from interlingua.model.folder import ModelFolder
from interlingua.text.pipeline import Pipeline, open_pipeline

if TYPE_CHECKING:
    from interlingua.inference.beam import TorchTranslator
    from interlingua.inference.encode import Encoder
    from interlingua.inference.translate import Translator
    from interlingua.model.system import Language

T = TypeVar("T")

TRANSLATORS_KEPT = 4  # each holds a copy of its weights, and 50 languages have 2,450 directions


class LoadedModel:
    def __init__(
        self, folder: str | Path, *, device: str = "cpu", threads: int | None = None, precision: Precision = "float32"
    ) -> None:
        if precision not in get_args(Precision):
            raise UserError(f"the precision must be one of {', '.join(get_args(Precision))}, not '{precision}'")
        if precision == "int8" and device != "cpu":
            raise UserError(f"int8 runs only on the CPU; on '{device}' use float32, bfloat16 or float16")
        self.folder = ModelFolder(Path(folder))
        self.folder.verify()
        self._device, self._threads, self._precision = device, threads, precision
        self._pipelines = cache(lambda lang: open_pipeline(self.folder.path, lang))
        self._encoders = cache(self._load_encoder)
        self._decoding_languages = cache(self._load_decoding_language)
        self._translators = lru_cache(TRANSLATORS_KEPT)(self._load_translator)

    @property
    def languages(self) -> list[str]:
        return list(self.folder.vocabularies)

    def ids(self, lines: Iterable[str], lang: str) -> list[list[int]]:
        """Each line's subword ids."""
        return each_once(self.pipeline(lang).ids, several(lines))

    def encoder(self, lang: str) -> Encoder:
        """A language's frozen encoder, which reads ids."""
        return self._encoders(self._trained(lang, "encoder"))

    def pipeline(self, lang: str) -> Pipeline:
        """A language's tokeniser, truecaser and subword model."""
        return self._pipelines(self._known(lang))

    def _known(self, lang: str) -> str:
        if not (found := find_language(lang, self.languages)):
            raise UserError(f"{self.folder.path} has no language '{lang}'; it has {', '.join(self.languages)}")
        return found

    def _trained(self, lang: str, part: str) -> str:
        lang = self._known(lang)
        if all(direction.languages[part == "decoder"] != lang for direction in self.folder.directions):
            raise UserError(
                f"{self.folder.path} has no trained '{lang}' {part}: it learnt {', '.join(self.folder.directions)}"
            )
        return lang

    def _set_up_torch(self) -> None:
        import torch

        from interlingua.inference.devices import check_device

        check_device(self._device)
        if self._threads:
            torch.set_num_threads(self._threads)

    def _load_encoder(self, lang: str) -> Encoder:
        from interlingua.inference.encode import Encoder, load_system

        self._set_up_torch()
        return Encoder(load_system(self.folder, [lang], self._device), lang)

    def _load_decoding_language(self, lang: str) -> Language:
        """In 16 bits it is a copy, since the encoders' vectors stay in float32."""
        if self._precision == "float32":
            return self._encoders(lang).language
        import torch

        from interlingua.inference.encode import load_system

        self._set_up_torch()
        return load_system(self.folder, [lang], self._device, getattr(torch, self._precision)).language(lang)

    def _load_translator(self, source: str, target: str) -> Translator | TorchTranslator:
        """A GPU gets the search in torch: CTranslate2 needs CUDA 12's cuBLAS, which torch for CUDA 13 lacks."""
        if self._device == "cpu" and self._precision in ("float32", "int8"):
            from interlingua.inference.export import InexpressibleError
            from interlingua.inference.translate import Translator

            threads = self._threads or min(8, os.cpu_count() or 1)
            try:
                return Translator(self.folder, source, target, threads, self._precision)
            except InexpressibleError as error:
                if self._precision == "int8":
                    problem = f"int8 needs CTranslate2, which has no place for {error}"
                    raise UserError(f"{self.folder.path}: {problem}; use float32") from None
        from interlingua.inference.beam import TorchTranslator

        reader, writer = map(self._decoding_languages, (source, target))
        return TorchTranslator(reader, writer, self.folder.starts[target])


def each_once(function: Callable[[str], T], lines: Iterable[str]) -> list[T]:
    """So blank and repeated lines cost next to nothing."""
    return list(map(cache(function), lines))


def several(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise TypeError("pass a list of lines, not one string")
    return lines
