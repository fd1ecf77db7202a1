"""From a language's training tokens to its truecaser and its subword model."""

import math
from collections import Counter
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from interlingua.config import primary
from interlingua.corpus.bitexts import valid_count
from interlingua.files import atomic, read_json, read_lines, write_json
from interlingua.layout import Layout, subwords_name, truecaser_name
from interlingua.text import TextPipeline
from interlingua.text.casing import learn_casing
from interlingua.text.subwords import learn_subwords, suitable_size
from interlingua.text.truecase import learn_truecaser
from interlingua.text.typography import learn_typography


def vocabulary(layout: Layout, lang: str, text: TextPipeline, size: int, exact: bool, base_model: Path | None) -> None:
    """Learn them from training text alone, or keep the base model's. Unless `exact`, `size` is fitted to the text."""
    if base_model and (inherited := base_model / subwords_name(lang)).exists():
        _write(layout, lang, read_json(base_model / truecaser_name(lang)), inherited.read_bytes())
    else:
        learnt, counts = _learn(layout, lang, text)
        _write(layout, lang, learnt, learn_subwords(counts, size if exact else suitable_size(counts, size)))


def joint_vocabulary(
    layout: Layout, languages: list[str], text: TextPipeline, size: int, exact: bool, balanced: bool
) -> None:
    """Each language gets a copy of the one subword model, so that nothing downstream knows the difference."""
    found = {lang: _learn(layout, lang, text) for lang in languages}
    counts = sum((own for _, own in found.values()), Counter[str]())
    size = size if exact else suitable_size(counts, size)
    model = learn_subwords(as_sampled([own for _, own in found.values()]) if balanced else counts, size, languages)
    for lang, (learnt, _) in found.items():
        _write(layout, lang, learnt, model)


def as_sampled(counts: list[Counter[str]]) -> Counter[str]:
    """All word counts, at temperature 2. Unweighted, a large language would leave a small one only letters."""
    largest, merged = max(own.total() for own in counts), Counter[str]()
    for own in counts:
        factor = math.sqrt(largest / own.total())
        merged.update({word: round(factor * count) for word, count in own.items()})
    return merged


def _learn(layout: Layout, lang: str, text: TextPipeline) -> tuple[object, Counter[str]]:
    lines = islice(read_lines(layout.tokens(lang)), valid_count(layout, lang), None)
    if text == "moses":
        truecaser, counts = learn_truecaser(lines)
        # A bare list means the rules of the code as it is spelt.
        described = {"text": text, "rules": primary(lang), "forms": truecaser.forms}
        return truecaser.forms if primary(lang) == lang else described, counts
    casing, counts = learn_casing(lines, primary(lang))
    typography = asdict(learn_typography(counts))
    return {"text": text, "capitalises": casing.capitalises, "typography": typography, "forms": casing.forms}, counts


def _write(layout: Layout, lang: str, learnt: object, model: bytes) -> None:
    write_json(layout.truecaser(lang), learnt, indent=None)
    with atomic(layout.subwords(lang)) as partial:
        partial.write_bytes(model)
