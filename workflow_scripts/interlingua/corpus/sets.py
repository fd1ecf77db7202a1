"""Validation and test sets: read from their files, or held out from the corpora."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path

from interlingua.config import Corpus
from interlingua.corpus.parallel import read_bitext
from interlingua.corpus.seen import overlap_key, seen_by
from interlingua.corpus.set_files import Versions, read_part
from interlingua.corpus.steps import MakeSets
from interlingua.errors import UserError
from interlingua.files import read_lines, write_json, write_lines
from interlingua.layout import Layout
from interlingua.workflow.parts import Part

log = logging.getLogger(__name__)

Translations = dict[str, str]  # language -> sentence
Taken = set[tuple[str, str]]  # a language and an overlap key
LARGEST_SHARE = 10  # a pair gives at most one sentence in so many to a set of its own


def make_sets(step: MakeSets, layout: Layout) -> None:
    """Write each part's references, and the pivot sentences kept back with their translations."""

    @cache
    def candidates(pair: frozenset[str] = frozenset()) -> list[Translations]:
        direct = [corpus for corpus in step.corpora if set(corpus.languages) == pair]
        return _translations(direct, direct[0].languages[0]) if direct else _translations(step.corpora, step.pivot)

    parts, taken = [*step.valid, *step.tests], Taken()
    sets = {part.name: _unseen_rows(read_part(part), part, step) for part in parts if part.files}
    # Rows that a base model has not seen are scarce, so there the test sets choose before the validation set does.
    for part in [*step.tests, *step.valid] if step.base_model else parts:
        if not part.files:
            pool = candidates(frozenset(part.languages)) if part.of_one_pair else candidates()
            base_model = step.base_model if part in step.tests else None
            rows = _hold_out(part, pool, taken, base_model)
            sets[part.name] = [{lang: [text] for lang, text in row.items()} for row in rows]
    kept_back = list(islice(_distinct(candidates() if step.reserve else [], [step.pivot], taken), step.reserve))
    for part in parts:
        for lang in part.languages:
            write_lines(layout.references(part.name, lang), (row[lang][0] for row in sets[part.name]))
        for lang in part.with_more_references:
            more = zip_longest(*(row[lang][1:] for row in sets[part.name]), fillvalue="")
            write_json(layout.more_references(part.name, lang), list(more), indent=None)
    write_lines(
        layout.reserve,
        (f"{number}\t{lang}\t{text}" for number, row in enumerate(kept_back, 1) for lang, text in row.items()),
    )


def _unseen_rows(rows: list[Versions], part: Part, step: MakeSets) -> list[Versions]:
    """If the part asks for that, its first rows of which no sentence is in a corpus or known to the base model."""
    if not part.unseen_rows:
        return rows
    keys = [{(lang, overlap_key(text)) for lang, own in row.items() for text in own if text.strip()} for row in rows]
    wanted, known, base = Taken().union(*keys), Taken(), seen_by(step.base_model)
    for corpus in step.corpora:
        sides = [(side, lang) for side, lang in enumerate(corpus.languages) if lang in part.languages]
        pairs = read_bitext(corpus) if sides else ()
        known |= wanted.intersection((lang, overlap_key(pair[side])) for pair in pairs for side, lang in sides)
    for lang in part.languages:
        known |= {(lang, overlap_key(text)) for text in base.among((row[lang][0] for row in rows), lang)}
    unseen = [row for row, own in zip(rows, keys, strict=True) if known.isdisjoint(own)][: part.unseen_rows]
    _check_size(part, len(unseen), part.unseen_rows, "are new to training")
    return unseen


def _hold_out(part: Part, pool: Sequence[Translations], taken: Taken, base_model: Path | None) -> list[Translations]:
    assert part.held_out
    wanted, languages = part.held_out, ", ".join(part.languages)
    if part.of_one_pair:
        wanted = min(wanted, max(1, sum(all(lang in row for lang in part.languages) for row in pool) // LARGEST_SHARE))
    if base_model:
        seen = seen_by(base_model)
        known = {lang: seen.among((row[lang] for row in pool if lang in row), lang) for lang in set[str]().union(*pool)}
        pool = [row for row in pool if not any(text in known[lang] for lang, text in row.items())]
    rows = list(islice(_distinct(pool, part.languages, taken), wanted))
    if base_model:
        _check_size(part, len(rows), wanted, f"are in all of {languages} and new to the base model {base_model}")
    elif len(rows) < wanted:
        raise UserError(
            f"{part.name}: cannot hold out {wanted:,} rows; only {len(rows):,} more distinct sentences have a "
            f"translation in all of {languages}"
            + ". With `pairs: all`, each pair gets rows of its own"
            * (len(part.languages) > 2)
        )
    return rows


def _check_size(part: Part, found: int, wanted: int, condition: str) -> None:
    if not found:
        raise UserError(f"{part.name} would be empty, as no rows {condition}")
    if found < wanted:
        log.warning("%s has %s rows, not %s: no more %s", part.name, f"{found:,}", f"{wanted:,}", condition)


def _translations(corpora: Sequence[Corpus], pivot: str) -> list[Translations]:
    """Each pivot sentence with its first translation in each language, in a fixed random order."""
    rows: dict[str, Translations] = {}
    for corpus in corpora:
        if pivot in corpus.languages:
            side = corpus.languages.index(pivot)
            for pair in read_bitext(corpus):
                if all(pair):
                    row = rows.setdefault(pair[side], {pivot: pair[side]})
                    row.setdefault(corpus.languages[1 - side], pair[1 - side])
    return sorted(rows.values(), key=lambda row: hashlib.blake2b(row[pivot].encode(), digest_size=8).digest())


def _distinct(rows: Sequence[Translations], languages: Sequence[str], taken: Taken) -> Iterator[Translations]:
    """Rows that have all `languages`, are translated, and share no sentence with a row given out before."""
    for row in rows:
        if all(lang in row for lang in languages):
            keys = {(lang, overlap_key(text)) for lang, text in row.items()}
            if taken.isdisjoint(keys) and len({key for lang, key in keys if lang in languages}) == len(languages):
                taken |= keys
                yield row


def read_reserve(layout: Layout) -> list[Translations]:
    rows: dict[str, Translations] = {}
    for line in read_lines(layout.reserve):
        number, lang, text = line.split("\t")
        rows.setdefault(number, {})[lang] = text
    return list(rows.values())
