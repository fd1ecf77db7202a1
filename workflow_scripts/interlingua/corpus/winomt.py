"""The reader of WinoMT: gender, the profession's word index, sentence, profession."""

import re
import string
from pathlib import Path
from typing import NamedTuple

from interlingua.errors import UserError
from interlingua.files import read_lines

GENDERS = ("male", "female", "neutral")
_PRONOUN = re.compile(
    r"\b(?:he|she|they|that person|him|her|them|his|hers|their|theirs|himself|herself|themselves)"
    r"(?: (?:was|were|is|are|has|have))?\b"
)


class Mention(NamedTuple):
    gender: str
    word: int  # into sentence.split()
    sentence: str
    profession: str

    @property
    def twin_key(self) -> str:
        """Equal for rows that differ only in the pronoun and the verb that agrees with it."""
        return _PRONOUN.sub("_", " ".join(self.sentence.lower().split()))


def read_winomt(path: Path) -> list[Mention]:
    mentions: list[Mention] = []
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells) or (not mentions and cells[0].lower() == "gender"):
            continue
        where = f"{path}, line {number}"
        if len(cells) < 4 or not cells[1].isdecimal() or not cells[3]:
            raise UserError(f"{where}: expected gender, word index, sentence and profession, with tabs between them")
        mention = Mention(cells[0].lower(), int(cells[1]), cells[2], cells[3].lower())
        if mention.gender not in GENDERS:
            raise UserError(f"{where}: the gender '{cells[0]}' is none of {', '.join(GENDERS)}")
        words = mention.sentence.lower().split()[mention.word :]
        if not words or not words[0].lstrip(string.punctuation).startswith(mention.profession.split()[0]):
            raise UserError(f"{where}: word {mention.word} (from 0) of the sentence is not '{cells[3]}'")
        mentions.append(mention)
    if not mentions:
        raise UserError(f"{path} holds no sentence")
    return mentions
