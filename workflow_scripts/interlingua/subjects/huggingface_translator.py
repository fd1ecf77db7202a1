"""A Marian, M2M100 or NLLB model as a subject that translates."""

import re
from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import Any

import torch

from interlingua.config import find_language
from interlingua.errors import UserError
from interlingua.files import chunks
from interlingua.inference.length_cap import length_cap
from interlingua.subjects.huggingface import SAFELY, HuggingFaceModel
from interlingua.text.tokenizers import tokenizer_for

BATCH_SENTENCES = {"cpu": 16, "cuda": 64}
# How each family writes a language in its vocabulary: Marian's targets, M2M100's and NLLB's.
_LANGUAGE_SYMBOL = re.compile(r">>([a-z]{2,3}(?:_\w+)?)<<|__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})")
_moses = cache(partial(tokenizer_for, "moses"))


class HuggingFaceTranslator(HuggingFaceModel):
    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self.path, **SAFELY)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModelForSeq2SeqLM

        model = AutoModelForSeq2SeqLM.from_pretrained(self.path, dtype=self._dtype, **SAFELY)
        return model.to(self._device).eval()

    @cached_property
    def _symbols(self) -> dict[str, str]:
        """By language code."""
        known = (*self._tokenizer.get_vocab(), *getattr(self._tokenizer, "lang_token_to_id", ()))
        return {match[match.lastindex or 0]: own for own in known if (match := _LANGUAGE_SYMBOL.fullmatch(own))}

    @property
    def _is_marian(self) -> bool:
        return type(self._tokenizer).__name__.startswith("Marian")

    def _codes(self, source: str, target: str) -> tuple[str | None, str | None]:
        sources = targets = list(self._symbols)
        if self._is_marian:
            sources = (self._tokenizer.source_lang or "").split("+")
            targets = targets or [self._tokenizer.target_lang or ""]
        return find_language(source, filter(None, sources)), find_language(target, filter(None, targets))

    def translates(self, source: str, target: str) -> bool:
        return all(self._codes(source, target))

    def tokenized(self, lines: Iterable[str], lang: str) -> list[str]:
        """Moses tokens. There is no truecaser for such a model."""
        return list(map(_moses(lang).tokenize, lines))

    def translate_both(
        self, lines: Iterable[str], source: str, target: str, *, beam: int, length_penalty: float
    ) -> tuple[list[str], list[str]]:
        found = self.translate(lines, source, target, beam=beam, length_penalty=length_penalty)
        return found, self.tokenized(found, target)

    @torch.no_grad()
    def translate(self, lines: Iterable[str], source: str, target: str, **decoding: Any) -> list[str]:
        reading, writing = self._codes(source, target)
        if not (reading and writing):
            raise UserError(f"{self.path} does not translate from '{source}' into '{target}'")
        tokenizer, texts, prefix, found = self._tokenizer, list(lines), "", dict[str, str]()
        options: dict[str, Any] = {"num_beams": decoding.get("beam", 5), "do_sample": False, "max_length": None}
        options |= {"length_penalty": decoding.get("length_penalty", 1.0)} if options["num_beams"] > 1 else {}
        if not self._is_marian:
            tokenizer.src_lang = reading
            options["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(self._symbols[writing])
        elif writing in self._symbols:
            prefix = f"{self._symbols[writing]} "
        limit = self._model.config.max_position_embeddings
        by_length = sorted(filter(str.strip, dict.fromkeys(texts)), key=len)
        for batch in chunks(by_length, BATCH_SENTENCES[self._device.type]):
            read = tokenizer(
                [prefix + own for own in batch], padding=True, truncation=True, max_length=limit, return_tensors="pt"
            ).to(self._device)
            cap = min(length_cap(read["input_ids"].shape[1]), limit - 2)
            written = self._model.generate(**read, **options, max_new_tokens=cap)
            decoded = tokenizer.batch_decode(written, skip_special_tokens=True)
            found |= {line: " ".join(own.split()) for line, own in zip(batch, decoded, strict=True)}
        return [found.get(line, "") for line in texts]
