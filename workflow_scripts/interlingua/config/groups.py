"""Groups of related languages, for modules that a group shares."""

from collections.abc import Mapping, Sequence

from interlingua.config.languages import find_language, primary

# A group's languages share subwords too, so branches that are written in different scripts stay apart.
RELATED = {
    "germanic": "en de nl af lb fy da sv no nb nn is fo",
    "romance": "fr es it pt ca gl ro oc ast",
    "slavic_cyrillic": "ru uk be bg mk sr",
    "slavic_latin": "pl cs sk sl hr bs",
    "baltic": "lt lv",
    "finnic": "fi et",
    "celtic": "ga gd cy br",
    "turkic_latin": "tr az uz tk",
    "turkic_cyrillic": "kk ky tt ba",
    "devanagari": "hi mr ne",
    "arabic_script": "ar fa ur ps",
    "han": "zh ja yue",
    "malayo_polynesian": "id ms jv su tl fil",
    "bantu": "sw zu xh rw sn",
}


def groups_among(groups: Mapping[str, Sequence[str]], languages: Sequence[str]) -> dict[str, list[str]]:
    """The user's groups or else the related languages, cut to `languages` and spelt as they are."""
    if groups:
        found = {name: {find_language(code, languages) for code in own} for name, own in groups.items()}
    else:
        found = {name: {lang for lang in languages if primary(lang) in own.split()} for name, own in RELATED.items()}
    return {name: members for name, own in found.items() if (members := sorted(filter(None, own)))}
