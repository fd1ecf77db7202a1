"""A development and a test set for mining, in BUCC's format, of sentences that training did not see."""

import logging
import random
from collections import Counter
from itertools import compress
from pathlib import Path

import numpy as np

from interlingua.config import Direction
from interlingua.corpus.bucc import Collections, read_bucc
from interlingua.corpus.seen import Seen, overlap_key
from interlingua.corpus.sets import Translations, read_reserve
from interlingua.errors import UserError
from interlingua.evaluations.mining import CLOSED_PARTS, PARTS, MiningSettings
from interlingua.files import read_lines, squeeze
from interlingua.layout import Layout

log = logging.getLogger(__name__)

DEV_EVERY, FEWEST_PAIRS = 4, 2
FEWEST_BYTES = 30  # a shorter sentence, such as "Thank you.", may stand in any document


def mining_sets(
    layout: Layout, pair: Direction, languages: list[str], settings: MiningSettings, seen: Seen
) -> list[Collections]:
    """`languages` are the pair's, as the experiment spells them."""
    if settings.prefix:
        parts = _split(_unseen(seen, languages, read_bucc(settings.files(pair))))
    else:
        rows = read_reserve(layout)
        learnt = np.any([seen.trained_on((row.get(lang, "") for row in rows), lang) for lang in languages], axis=0)
        parts = _hide_pairs(list(compress(rows, ~learnt)), languages, settings)
    if settings.closed:
        parts += _split(_unseen(seen, languages, _closed(settings.closed.files(pair), languages, settings)))
    for part, collections in zip(PARTS + CLOSED_PARTS, parts, strict=False):
        log.info("%s %s: %s and %s sentences, %s pairs", pair, part, *map(len, collections))
        if len(collections.gold) < FEWEST_PAIRS:
            raise UserError(f"mining: only {len(collections.gold)} unseen {pair} pairs are left for the {part} set")
    return parts


def _closed(files: list[Path], languages: list[str], settings: MiningSettings) -> Collections:
    """The pairs come from one text, and each side's other sentences from a text of its own.

    A row is left out if either of its sentences occurs twice in them, so a side never holds another's translation.
    """
    texts = []
    for both in zip(files[::2], files[1::2], strict=True):
        first, second = (list(map(squeeze, read_lines(file))) for file in both)
        if len(first) != len(second):
            raise UserError(f"mining.closed: {both[0]} has {len(first):,} lines, and {both[1]} has {len(second):,}")
        texts.append(list(zip(first, second, strict=True)))
    counts = Counter(key for rows in texts for row in rows for key in set(map(overlap_key, row)))
    paired, *others = (
        [row for row in rows if all(counts[overlap_key(own)] == 1 and len(own.encode()) >= FEWEST_BYTES for own in row)]
        for rows in texts
    )
    gold, size = (count * DEV_EVERY // (DEV_EVERY - 1) for count in (settings.gold, settings.sentences))
    paired = random.Random(0).sample(paired, min(gold, len(paired)))
    left, right = [
        {f"{lang}-{number}": row[side] for number, row in enumerate([*paired, *others[side]][:size])}
        for side, lang in enumerate(languages)
    ]
    return Collections(left, right, [(f"{languages[0]}-{n}", f"{languages[1]}-{n}") for n in range(len(paired))])


def _unseen(training: Seen, languages: list[str], given: Collections) -> Collections:
    sides = []
    for lang, sentences in zip(languages, (given.first, given.second), strict=True):
        seen = training.among(sentences.values(), lang)
        sides.append({name: text for name, text in sentences.items() if text not in seen})
        log.info("%s: %s sentences that training saw are left out", lang, len(sentences) - len(sides[-1]))
    first, second = sides
    return Collections(
        first, second, [(left, right) for left, right in given.gold if left in first and right in second]
    )


def _split(given: Collections) -> list[Collections]:
    """A quarter of the pairs, and of each side's other sentences, is for development."""
    in_dev = []
    for side, sentences in enumerate((given.first, given.second)):
        paired = {pair[side] for pair in given.gold}
        others = [name for name in sentences if name not in paired]
        in_dev.append({*others[::DEV_EVERY], *(pair[side] for pair in given.gold[::DEV_EVERY])})
    parts = []
    for is_dev in (True, False):
        first, second = (
            {name: text for name, text in sentences.items() if (name in names) == is_dev}
            for sentences, names in zip((given.first, given.second), in_dev, strict=True)
        )
        parts.append(Collections(first, second, [(a, b) for a, b in given.gold if a in first and b in second]))
    return parts


def _hide_pairs(rows: list[Translations], languages: list[str], settings: MiningSettings) -> list[Collections]:
    """The test set has the sizes asked for. The development set has its share of pairs, and what rows are left."""
    rest = dict(enumerate(rows))

    def take(count: int, *wanted: str) -> list[int]:
        taken = [number for number, row in rest.items() if all(lang in row for lang in wanted)][:count]
        for number in taken:
            del rest[number]
        return taken

    # Rows are dealt to the scarcer language first, as the other has more to choose from.
    scarce, common = sorted(languages, key=lambda lang: sum(lang in row for row in rows))
    left = min(sum(scarce in row for row in rows) - settings.sentences, len(rows) // 2 - settings.sentences)
    sizes = [max(0, min(settings.sentences, left)), settings.sentences]
    gold = [take(size * settings.gold // settings.sentences, *languages) for size in sizes]
    numbers = {
        lang: [[*own, *take(size - len(own), lang)] for size, own in zip(sizes, gold, strict=True)]
        for lang in (scarce, common)
    }
    if len(gold[1]) < settings.gold or any(len(own[1]) < settings.sentences for own in numbers.values()):
        raise UserError(
            f"mining: the {len(rows):,} reserved rows are too few for {settings.sentences:,} sentences a side of "
            f"{'-'.join(languages)}; raise `reserve` or lower mining.sentences"
        )
    parts = []
    for part, pairs in enumerate(gold):
        first, second = (
            {f"{lang}-{n}": rows[n][lang] for n in random.Random(lang).sample(numbers[lang][part], sizes[part])}
            for lang in languages
        )
        parts.append(Collections(first, second, [(f"{languages[0]}-{n}", f"{languages[1]}-{n}") for n in pairs]))
    return parts
