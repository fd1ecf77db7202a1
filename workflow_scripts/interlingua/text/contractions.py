"""Pretrained taggers learnt from treebanks in which `zum` is `zu dem`, and have never seen it whole."""

from collections.abc import Sequence


def _joined(prepositions: dict[str, str], endings: dict[str, str]) -> str:
    return " ".join(
        f"{stem}{end}={word}+{article}" for stem, word in prepositions.items() for end, article in endings.items()
    )


_PORTUGUESE = {own: own for own in ("o", "a", "os", "as", "um", "uma", "ele", "ela", "eles", "elas", "isso", "isto")}
_PORTUGUESE |= {stem + end: stem + end for stem in ("est", "ess", "aquel") for end in ("e", "a", "es", "as")}
_ITALIAN = {"l": "il", "llo": "lo", "lla": "la", "ll'": "l'", "i": "i", "gli": "gli", "lle": "le"}
_TABLES = {
    "de": "am=an+dem ans=an+das aufs=auf+das beim=bei+dem durchs=durch+das fürs=für+das im=in+dem ins=in+das "
    "übers=über+das ums=um+das vom=von+dem zum=zu+dem zur=zu+der",
    "es": "al=a+el del=de+el",
    "fr": "au=à+le aux=à+les du=de+le des=de+les auquel=à+lequel auxquels=à+lesquels auxquelles=à+lesquelles "
    "duquel=de+lequel desquels=de+lesquels desquelles=de+lesquelles",
    "ca": "al=a+el als=a+els del=de+el dels=de+els pel=per+el pels=per+els",
    "it": _joined({"a": "a", "da": "da", "de": "di", "ne": "in", "su": "su"}, _ITALIAN) + " col=con+il",
    "pt": _joined({"d": "de", "n": "em"}, _PORTUGUESE)
    + " ao=a+o aos=a+os à=a+a às=a+as pelo=por+o pela=por+a pelos=por+os pelas=por+as",
    "el": "στο=σ+το στον=σ+τον στη=σ+τη στην=σ+την στα=σ+τα στους=σ+τους στις=σ+τις",
}
CONTRACTIONS = {
    language: {entry.partition("=")[0]: entry.partition("=")[2].split("+") for entry in table.split()}
    for language, table in _TABLES.items()
}
# After these, and at the start of a sentence, French `des` is the article "some".
_BEFORE_THE_ARTICLE = {
    "à", "dans", "par", "pour", "avec", "sur", "sous", "sans", "chez", "vers", "entre", "contre", "selon", "comme",
    "que", "qu'", "est", "sont", "ont", "a", "avoir", "être",
}  # fmt: skip


def expanded(words: Sequence[str], language: str) -> tuple[list[str], list[int]]:
    """The words as a treebank has them, and where each of the given ones begins. It takes that one's tag."""
    table, parts, starts = CONTRACTIONS.get(language, {}), list[str](), []
    for word in words:
        key, before = word.lower().replace("’", "'"), parts[-1].lower().replace("’", "'") if parts else ""
        starts.append(len(parts))
        if language == "en" and key == "'t" and len(before) > 1 and before.endswith("n"):
            parts[-1:] = [parts[-1][:-1], parts[-1][-1] + word]
        elif key in table and not (key == "des" and (not before or before in _BEFORE_THE_ARTICLE)):
            first, second = table[key]
            parts += [first.capitalize() if word[0].isupper() else first, second]
        else:
            parts.append(word)
    return parts, starts
