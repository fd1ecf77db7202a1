"""Query expansion against a test lexicon: is a right word first, or among the first five?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from interlingua.api import Model
from interlingua.applications.candidates import COGNATE_DISTANCE, Query, spelt_like
from interlingua.applications.contexts import context_units
from interlingua.applications.expansion import Expander
from interlingua.applications.fitting import fit
from interlingua.applications.learners import LEARNERS
from interlingua.applications.reranker import Reranker
from interlingua.applications.words import Space, highest
from interlingua.config import Direction, find_language
from interlingua.corpus.bitexts import valid_count
from interlingua.corpus.lexicon import Lexicon, read_lexicon
from interlingua.errors import UserError
from interlingua.evaluations.expansion import ExpansionSettings
from interlingua.files import read_lines
from interlingua.layout import Layout
from interlingua.scores import Score, Scores

TOP = 5
BY_VECTORS = ("cosine", "csls", "csls_unmapped", *LEARNERS)


def _read(files: dict[Direction, Path], space: Space) -> dict[Direction, Lexicon]:
    """By direction, as the model spells its languages."""
    return {
        Direction.of(*(find_language(code, space.units) or code for code in own.languages)): read_lexicon(
            file, *own.languages
        )
        for own, file in files.items()
    }


def context_space(model: Model, space: Space, layout: Layout, languages: list[str]) -> Space:
    """`languages` are those that have training text."""

    def sentences(lang: str) -> Iterable[tuple[str, str]]:
        if lang not in languages:
            return ()
        both = zip(read_lines(layout.sentences(lang)), read_lines(layout.tokens(lang)), strict=True)
        return islice(both, valid_count(layout, lang), None)

    return Space(
        {
            lang: context_units(own, sentences(lang), partial(model.embed, lang=lang))
            for lang, own in space.units.items()
        }
    )


def fit_reranker(space: Space, contexts: Space, settings: ExpansionSettings, seed: int) -> Reranker:
    """On the training lexicons, less every entry with a word that a test asks about."""
    tests = _read(settings.files("test"), space)
    asked = {(direction.source, word) for direction, lexicon in tests.items() for word in lexicon}
    lexicons = {}
    for direction, lexicon in _read(settings.files("train"), space).items():
        source, target = direction.languages
        lexicons[direction] = {
            word: [own for own in translations if (target, own.lower()) not in asked]
            for word, translations in lexicon.items()
            if (source, word) not in asked
        }
    return fit(space, contexts, lexicons, settings.random_negatives, seed)


def score_expansion(reranker: Reranker, settings: ExpansionSettings) -> Scores:
    """Every word with a translation other than itself counts, whether or not the model knows it."""
    rows, sizes, example = [], {}, None
    for direction, lexicon in _read(settings.files("test"), reranker.unmapped).items():
        source, target = direction.languages
        origin, goal = reranker.space.units[source], reranker.space.units[target]
        entries = {word: gold for word, own in lexicon.items() if (gold := {text.lower() for text in own} - {word})}
        if not entries:
            raise UserError(f"expansion.test: the {direction} lexicon has no entry whose two words differ")
        hits: dict[tuple[str, str], int] = defaultdict(int)
        covered = 0
        for word, gold in entries.items():
            covered += origin.word(word) is not None and any(goal.word(text) is not None for text in gold)
            answers = {"copy": [word], "edit": [goal.lowered[number] for number in spelt_like(word, goal, TOP)]}
            if (number := origin.word(word)) is None:
                ranked = dict.fromkeys(BY_VECTORS, spelt_like(word, goal, TOP, COGNATE_DISTANCE))
            else:
                ranked, example = dict(_rankings(reranker, Query(source, target, number))), example or (word, source)
            answers |= {method: [goal.lowered[other] for other in best] for method, best in ranked.items()}
            for method, answer in {**answers, "": answers[reranker.chosen]}.items():
                hits[method, "p1"] += not gold.isdisjoint(answer[:1])
                hits[method, "p5"] += not gold.isdisjoint(answer)
        rows += [
            Score("expansion", settings.name, direction, metric, count / len(entries), method)
            for (method, metric), count in hits.items()
        ]
        rows.append(Score("expansion", settings.name, direction, "coverage", covered / len(entries)))
        sizes[direction] = len(entries)
    neighbours = Expander(reranker.space, reranker).neighbours(*example) if example else []
    return Scores(rows, {"chosen": reranker.chosen, "sizes": sizes, "neighbours": neighbours})


def _rankings(reranker: Reranker, query: Query) -> Iterator[tuple[str, list[int]]]:
    yield "cosine", highest(reranker.space.cosines(query.source, query.unit, query.target), TOP).tolist()
    yield "csls", Expander(reranker.space, None).best(query, TOP)
    yield "csls_unmapped", Expander(reranker.unmapped, None).best(query, TOP)
    chosen, features = reranker.candidates(query)
    for learner in LEARNERS:
        yield learner, chosen[reranker.order(features, learner)[:TOP]].tolist()
