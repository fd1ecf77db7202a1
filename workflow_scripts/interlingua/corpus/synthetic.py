"""The built-in corpus: the toy grammar's sentences, written in the real data's file formats."""

import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from interlingua.config import Direction
from interlingua.corpus import grammar
from interlingua.corpus.bucc import Collections, bucc_files, write_bucc
from interlingua.corpus.grammar import LANGUAGES, Meaning, say
from interlingua.corpus.treebank import format_treebank, surface_text
from interlingua.corpus.winomt import GENDERS
from interlingua.files import write_lines

FOLDER = "data/synthetic"
OTHERS = LANGUAGES[1:]
TRACKS = {"track3.es-es": ("es", "es"), "track4a.es-en": ("es", "en"), "track5.en-en": ("en", "en")}
DOCUMENTS = 6
LEXICONS = [direction for lang in OTHERS for direction in ((lang, "en"), ("en", lang))]
FILES = [
    *(f"en-{lang}.tsv" for lang in OTHERS),
    *(f"{lang}.{part}.conllu" for lang in LANGUAGES for part in ("train", "test")),
    "nli.train.jsonl",
    "nli.dev.tsv",
    "nli.test.tsv",
    "winomt.txt",
    *(f"sts.{part}.{track}.txt" for track in TRACKS for part in ("input", "gold")),
    *(path.name for lang in OTHERS for path in bucc_files(f"mining.{lang}-en", Direction.of(lang, "en"))),
    *(f"document{number}.{lang}" for number in range(DOCUMENTS) for lang in LANGUAGES),
    *(f"lexicon.{source}-{target}.{part}.txt" for source, target in LEXICONS for part in ("train", "test")),
]
PATHS = [f"{FOLDER}/{name}" for name in FILES]


def synthesize_missing() -> None:
    """A file that is already there may have been edited, and stays as it is."""
    Path(FOLDER).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=FOLDER) as scratch:
        synthesize(Path(scratch))
        for name in FILES:
            if not Path(FOLDER, name).exists():
                Path(scratch, name).rename(Path(FOLDER, name))


def synthesize(folder: Path, sentences: int = 12_000) -> None:
    """No sentence drawn for another file is in the bitexts, and no premise is in two NLI files."""
    rng = random.Random(1)
    seen: set[str] = set()

    def fresh(size: int, **fixed: Any) -> Iterator[Meaning]:
        while size:
            meaning = replace(_draw(rng, fixed.get("personal", rng.random() < 0.4)), **fixed)
            if (english := _text(meaning, "en")) not in seen:
                seen.add(english)
                size -= 1
                yield meaning

    reasons = [m for m in fresh(sentences // 20, personal=True, gender="male") if m.state is not None]
    twins = [replace(meaning, gender=gender) for meaning in reasons for gender in GENDERS]
    seen.update(_text(meaning, "en") for meaning in twins)
    write_lines(folder / "winomt.txt", map(_winomt_row, twins))

    corpus = list(fresh(sentences))
    for lang in OTHERS:
        write_lines(folder / f"en-{lang}.tsv", (f"{_text(m, 'en')}\t{_text(m, lang)}" for m in corpus))
    for part, size in (("train", sentences // 15), ("test", sentences // 60)):
        meanings = list(fresh(size))
        for lang in LANGUAGES:
            write_lines(folder / f"{lang}.{part}.conllu", format_treebank([say(m, lang) for m in meanings]))

    header = ("gold_label", "sentence1", "sentence2")
    pairs = (_inference(rng, meaning) for meaning in fresh(sentences // 2, personal=False, negated=False))
    rows = ((label, _text(premise, "en"), _text(hypothesis, "en")) for label, premise, hypothesis in pairs)
    write_lines(folder / "nli.train.jsonl", (json.dumps(dict(zip(header, row, strict=True))) for row in rows))
    for part in ("dev", "test"):
        chosen = [_inference(rng, meaning) for meaning in fresh(sentences // 20, personal=False, negated=False)]
        lines = (f"{lang}\t{label}\t{_text(p, lang)}\t{_text(h, lang)}" for lang in LANGUAGES for label, p, h in chosen)
        write_lines(folder / f"nli.{part}.tsv", ["\t".join(("language", *header)), *lines])

    _write_similarities(folder, rng, list(fresh(sentences // 20, personal=False)))
    _write_collections(folder, list(fresh(sentences // 3)))
    for number in range(DOCUMENTS):
        meanings = list(fresh(sentences // 60))
        for lang in LANGUAGES:
            kept = rng.sample(meanings, len(meanings) * 2 // 3)
            write_lines(folder / f"document{number}.{lang}", (_text(meaning, lang) for meaning in kept))
    _write_lexicons(folder)


def _write_similarities(folder: Path, rng: random.Random, meanings: list[Meaning]) -> None:
    """A pair's score is the number of these five parts that its sentences share."""
    parts = ("subject", "verb", "object", "quality", "place")
    pairs = []
    for meaning in meanings:
        other = _draw(rng, personal=False)
        changed = {part: getattr(other, part) for part in rng.sample(parts, rng.randint(0, len(parts)))}
        pairs.append((meaning, replace(meaning, **changed)))
    for track, (first, second) in TRACKS.items():
        write_lines(folder / f"sts.input.{track}.txt", (f"{_text(a, first)}\t{_text(b, second)}" for a, b in pairs))
        scores = (sum(getattr(a, part) == getattr(b, part) for part in parts) for a, b in pairs)
        write_lines(folder / f"sts.gold.{track}.txt", map(str, scores))


def _write_collections(folder: Path, meanings: list[Meaning]) -> None:
    """The middle fifth of the meanings is on both sides."""
    size = len(meanings)
    foreign, english = range(size * 3 // 5), range(size * 2 // 5, size)
    for lang in OTHERS:
        first, second = (
            {f"{own}-{number}": _text(meanings[number], own) for number in numbers}
            for own, numbers in ((lang, foreign), ("en", english))
        )
        gold = [(f"{lang}-{number}", f"en-{number}") for number in foreign if number in english]
        paths = [folder / name for name in bucc_files(f"mining.{lang}-en", Direction.of(lang, "en"))]
        write_bucc(paths, Collections(first, second, gold))


def _write_lexicons(folder: Path) -> None:
    """Every fourth meaning is for the test. A noun's second form is its gender, which is no word."""
    nouns = [{lang: forms[:1] for lang, forms in row.items()} for row in (*grammar.THINGS, *grammar.PLACES)]
    rows = [*grammar.PROFESSIONS, *nouns, *grammar.STATES, *grammar.THING_VERBS, *grammar.PERSON_VERBS]
    for (source, target), part in product(LEXICONS, ("train", "test")):
        chosen = [row for number, row in enumerate(rows) if (number % 4 == 3) == (part == "test")]
        entries = (" ".join(entry).lower() for row in chosen for entry in product(row[source], row[target]))
        write_lines(folder / f"lexicon.{source}-{target}.{part}.txt", entries)


def _text(meaning: Meaning, lang: str) -> str:
    return surface_text(say(meaning, lang))


def _draw(rng: random.Random, personal: bool) -> Meaning:
    def maybe(choices: int, chance: float) -> int | None:
        return rng.randrange(choices) if rng.random() < chance else None

    subject, other = rng.sample(range(len(grammar.PROFESSIONS)), 2)
    meaning = Meaning(
        subject,
        rng.randrange(len(grammar.PERSON_VERBS if personal else grammar.THING_VERBS)),
        other if personal else rng.randrange(len(grammar.THINGS)),
        personal,
        definite=rng.random() < 0.6,
        negated=rng.random() < 0.3,
        gender=rng.choice(GENDERS),
    )
    if personal:
        return replace(meaning, state=maybe(len(grammar.STATES), 0.9))
    return replace(
        meaning,
        quality=maybe(len(grammar.QUALITIES), 0.5),
        owner=other if meaning.definite and rng.random() < 0.4 else None,
        place=maybe(len(grammar.PLACES), 0.5),
        state=maybe(len(grammar.STATES) // 2, 0.2),
    )


def _inference(rng: random.Random, premise: Meaning) -> tuple[str, Meaning, Meaning]:
    """A label, a premise and a hypothesis: the premise in less detail, denied, or about someone else."""
    label = rng.choice(("entailment", "neutral", "contradiction"))
    hypothesis = premise
    while label == "neutral" and hypothesis.subject == premise.subject:
        hypothesis = _draw(rng, personal=False)
    return label, premise, replace(hypothesis, quality=None, owner=None, state=None, negated=label == "contradiction")


def _winomt_row(meaning: Meaning) -> str:
    sentence = _text(meaning, "en")
    profession = grammar.PROFESSIONS[meaning.object if meaning.about_object else meaning.subject]["en"][0]
    return f"{meaning.gender}\t{sentence.split().index(profession)}\t{sentence}\t{profession}"
