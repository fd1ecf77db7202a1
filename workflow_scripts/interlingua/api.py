"""What `interlingua.load` returns. torch and CTranslate2 are imported only when a method needs them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from interlingua.errors import UserError
from interlingua.files import chunks
from interlingua.inference.sentences import split_long
from interlingua.model.folder import ModelFolder
from interlingua.symbols import UPOS
from interlingua.text.moses import plain
from interlingua.text.pipeline import Pipeline

if TYPE_CHECKING:
    from interlingua.inference.beam import RecurrentTranslator
    from interlingua.inference.encode import Encoder, Encoding
    from interlingua.inference.translate import Translator

LINES_AT_A_TIME = 10_000


class Model:
    def __init__(self, folder: str | Path, *, device: str = "cpu", threads: int | None = None) -> None:
        self.folder = ModelFolder(Path(folder))
        self.folder.verify()
        self._device, self._threads = device, threads
        self._pipelines = cache(lambda lang: Pipeline(self.folder.path, lang))
        self._encoders = cache(self._load_encoder)
        self._translators = cache(self._load_translator)

    @property
    def languages(self) -> list[str]:
        return list(self.folder.vocabularies)

    def translate(
        self, lines: Iterable[str], source: str, target: str, *, beam: int = 5, length_penalty: float = 1.0
    ) -> list[str]:
        """One line for each line. A blank line stays blank."""
        tokenized = self.translate_tokenized(lines, source, target, beam=beam, length_penalty=length_penalty)
        return list(map(self.pipeline(target).text, tokenized))

    def translate_tokenized(
        self, lines: Iterable[str], source: str, target: str, *, beam: int = 5, length_penalty: float = 1.0
    ) -> list[str]:
        """Raw lines in; the decoder's own tokenised, truecased text out."""
        if beam < 1:
            raise UserError(f"the beam must be at least 1, not {beam}")
        source, target = self._trained(source, "encoder"), self._trained(target, "decoder")
        reader, writer = self.pipeline(source), self.pipeline(target)
        parts = [list(split_long(reader.tokens(line), reader.subwords)) for line in _lines(lines)]
        found = iter(
            self._translators(source, target).search([p for line in parts for p in line], beam, length_penalty)
        )
        return [writer.subwords.decode([piece for ids in islice(found, len(line)) for piece in ids]) for line in parts]

    def embed(self, lines: Iterable[str], lang: str) -> np.ndarray:
        """[lines, width] in float32: each line's mean encoder state. A blank line gives zeros."""
        lang = self._trained(lang, "encoder")
        pipeline, encoder = self.pipeline(lang), self._encoders(lang)
        blocks = [encoder(list(map(pipeline.ids, chunk))).sentences for chunk in chunks(_lines(lines), LINES_AT_A_TIME)]
        return np.concatenate([np.empty((0, self.folder.shape.width), np.float32), *blocks])

    def encode(self, lines: Iterable[str], lang: str) -> tuple[list[list[str]], Encoding]:
        """Each line's words, with their states and tags and the sentence vectors."""
        lang = self._trained(lang, "encoder")
        pipeline = self.pipeline(lang)
        tokens = list(map(pipeline.moses.tokenize, _lines(lines)))
        ids = [pipeline.subwords.encode(pipeline.truecase(line)) for line in tokens]
        return [plain(line.split()) for line in tokens], self._encoders(lang)(ids, pipeline.subwords.starts_word)

    def tag(self, lines: Iterable[str], lang: str) -> list[list[tuple[str, str]]]:
        """Each line's (word, UPOS) pairs, from the model's own head."""
        if self.folder.shape.pos_head == "none":
            raise UserError(f"{self.folder.path} has no POS head; use a pos_individual or pos_shared model")
        tagged = []
        for chunk in chunks(_lines(lines), LINES_AT_A_TIME):
            sentences, encoding = self.encode(chunk, lang)
            assert encoding.tags is not None
            tags = iter(encoding.tags.tolist())
            tagged += [[(word, UPOS[next(tags)]) for word in words] for words in sentences]
        return tagged

    def decoder_layers(
        self, lines: Iterable[str], lang: str, translations: Mapping[str, Iterable[str]]
    ) -> dict[str, np.ndarray]:
        """For each target language [layers, lines, width]: each decoder layer's mean state on the translations."""
        from interlingua.inference.decoder_layers import Target, decoder_layers

        sentences, targets = list(map(self.pipeline(lang).ids, _lines(lines))), []
        for name, texts in translations.items():
            target = self._trained(name, "decoder")
            if len(ids := list(map(self.pipeline(target).ids, _lines(texts)))) != len(sentences):
                raise UserError(f"{len(ids)} '{name}' translations for {len(sentences)} lines")
            targets.append(Target(self._encoders(target).language, self.folder.starts[target], ids))
        layers = decoder_layers(self._encoders(self._trained(lang, "encoder")).language, sentences, targets)
        return dict(zip(translations, layers, strict=True))

    def pipeline(self, lang: str) -> Pipeline:
        """A language's tokeniser, truecaser and subword model."""
        return self._pipelines(self._known(lang))

    def _known(self, lang: str) -> str:
        if lang.lower() not in self.languages:
            raise UserError(f"{self.folder.path} has no language '{lang}'; it has {', '.join(self.languages)}")
        return lang.lower()

    def _trained(self, lang: str, part: str) -> str:
        lang = self._known(lang)
        if all(direction.split("-")[part == "decoder"] != lang for direction in self.folder.directions):
            raise UserError(
                f"{self.folder.path} has no trained '{lang}' {part}: it learnt {', '.join(self.folder.directions)}"
            )
        return lang

    def _load_encoder(self, lang: str) -> Encoder:
        import torch

        from interlingua.inference.encode import Encoder, load_system

        if self._threads:
            torch.set_num_threads(self._threads)
        return Encoder(load_system(self.folder, [lang], self._device), lang)

    def _load_translator(self, source: str, target: str) -> Translator | RecurrentTranslator:
        if self.folder.shape.family == "rnn":
            from interlingua.inference.beam import RecurrentTranslator

            return RecurrentTranslator(self._encoders(source).language, self.folder.starts[target])
        from interlingua.inference.translate import Translator

        return Translator(self.folder, source, target, self._threads or min(8, os.cpu_count() or 1))


def _lines(lines: Iterable[str]) -> Iterable[str]:
    if isinstance(lines, str):
        raise TypeError("pass a list of lines, not one string")
    return lines
