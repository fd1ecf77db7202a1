"""Picking the sentence pairs of two linked documents that a model takes for translations."""

from collections.abc import Sequence

from interlingua.applications.mining import mutual_best
from interlingua.inference.encode import Encoder
from interlingua.inference.sentences import MAX_PART_TOKENS
from interlingua.model.system import System

Sentences = Sequence[list[int]]


def select_pairs(system: System, languages: Sequence[str], documents: Sequence[Sentences]) -> list[tuple[int, int]]:
    """Lines that are each other's best by encoder states and by word embeddings alike. There is no threshold."""
    system.eval()
    lines, states, bags = [], [], []
    for lang, sentences in zip(languages, documents, strict=True):
        # A repeated sentence would be its own nearest rival.
        distinct = {tuple(ids): line for line, ids in enumerate(sentences) if 1 < len(ids) <= MAX_PART_TOKENS}
        if not distinct:
            return []
        encoder = Encoder(system, lang)
        lines.append(list(distinct.values()))
        states.append(encoder(list(distinct)).sentences)
        bags.append(encoder.bags(list(distinct)))
    device = str(encoder.device)
    agreed = mutual_best(states[0], states[1], device) & mutual_best(bags[0], bags[1], device)
    return sorted((lines[0][row], lines[1][column]) for row, column in agreed)
