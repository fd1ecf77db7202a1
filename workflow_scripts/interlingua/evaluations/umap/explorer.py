"""explorer.html: the UMAP files of all variants in one offline page."""

from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from bokeh.resources import Resources

from interlingua.evaluations.umap import EXPLORER, Explorer, Project, encoder_map
from interlingua.files import fingerprint, read_json, read_lines, write_text
from interlingua.layout import Layout
from interlingua.report.style import render
from interlingua.symbols import UPOS
from interlingua.text.tokenizers import Tokenizer, plain, tokenizer_for

TEMPLATE = Path(__file__).parent / "templates" / "explorer.html"
GRID = 20_000  # points are stored as whole numbers up to this


def write_explorer(page: Explorer, layout: Layout) -> None:
    maps = [read_json(encoder_map(layout, step.variant))["content"] for step in page.maps]
    content, dataset, tagged = maps[0], page.maps[0].dataset, page.tagged
    languages = list(next(iter(content.values())))
    tags = {lang: _tags(layout, dataset, lang, tokenizer_for(page.text, lang)) for lang in languages} if tagged else {}
    words = [
        (row, int(line), lang, word)
        for row, line in enumerate(content)
        for lang in languages
        for word in content[line][lang]["words"]
    ]
    data: dict[str, Any] = {
        "languages": languages,
        "lines": list(map(int, content)),
        "tags": UPOS if tagged else [],
        "grid": GRID,
        "sentences": [[entries[lang]["sentence"] for lang in languages] for entries in content.values()],
        "words": {
            "text": [word for *_, word in words],
            "row": [row for row, *_ in words],
            "language": [languages.index(lang) for _, _, lang, _ in words],
            "tag": [tags[lang][line - 1][word] for _, line, lang, word in words if tagged],
        },
        "variants": [_points(layout, step, own, languages) for step, own in zip(page.maps, maps, strict=True)],
    }
    data["identity"] = fingerprint(data)  # a view that the browser remembers holds only for these maps
    bokeh = Resources("inline", components=["bokeh", "bokeh-api"]).js_raw
    html = render(TEMPLATE, page=page, dataset=dataset, seed=page.maps[0].seed, data=data, bokeh=bokeh)
    write_text(layout.root / EXPLORER, html)


def _points(layout: Layout, step: Project, content: dict[str, Any], languages: list[str]) -> dict[str, Any]:
    """Flat x, y lists. Sentences run row by row, and within a row language by language."""
    entries = [row[lang] for row in content.values() for lang in languages]
    decoders = {}
    for (target, layer), path in step.decoder_maps(layout).items():
        rows = read_json(path)["content"]
        sources = [lang for lang in languages if lang + target in rows[0]]
        decoders[f"the {target} decoder, layer {layer}"] = {
            "languages": [languages.index(lang) for lang in sources],
            "points": _on_grid([row[lang + target][1] for row in rows for lang in sources]),
        }
    encoder = {"languages": list(range(len(languages))), "points": _on_grid([entry["embedding"] for entry in entries])}
    words = _on_grid([point for entry in entries for point in entry["words"].values()])
    return {"name": step.variant, "views": {"the encoders": encoder, **decoders}, "words": words}


def _on_grid(points: list[list[float]]) -> list[int]:
    shifted = np.array(points) - np.min(points, axis=0)
    return (GRID * shifted / np.maximum(shifted.max(0), 1e-9)).round().astype(int).ravel().tolist()


def _tags(layout: Layout, dataset: str, lang: str, tokenizer: Tokenizer) -> list[dict[str, int]]:
    """For each line, the tagger's tag at each distinct word's first occurrence."""
    tags = np.load(layout.reference_tags(dataset, lang)).tolist()
    sentences = [plain(tokenizer.tokenize(line).split()) for line in read_lines(layout.references(dataset, lang))]
    return [
        dict(reversed(list(zip(words, tags[start : start + len(words)], strict=True))))
        for words, start in zip(sentences, accumulate(map(len, sentences), initial=0), strict=False)
    ]
