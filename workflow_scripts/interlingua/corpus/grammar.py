"""A toy grammar that says one meaning in English, German, Spanish and French, with gold tags.

It has gender agreement, German case and verb-final clauses, and contractions (zum, del, l').
Words are written `form/TAG`.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from interlingua.corpus.treebank import Token
from interlingua.corpus.winomt import GENDERS

LANGUAGES = ("en", "de", "es", "fr")
Case = Literal["nominative", "accusative", "dative", "genitive"]


def _table(text: str) -> list[dict[str, list[str]]]:
    """A row for each meaning and a column for each language; commas separate a word's forms."""
    rows = (line.split() for line in text.strip().splitlines())
    return [{lang: cell.split(",") for lang, cell in zip(LANGUAGES, row, strict=True)} for row in rows]


# masculine, feminine
PROFESSIONS = _table("""
    doctor      Arzt,Ärztin                 médico,médica           docteur,docteure
    teacher     Lehrer,Lehrerin             profesor,profesora      enseignant,enseignante
    baker       Bäcker,Bäckerin             panadero,panadera       boulanger,boulangère
    nurse       Pfleger,Pflegerin           enfermero,enfermera     infirmier,infirmière
    lawyer      Anwalt,Anwältin             abogado,abogada         avocat,avocate
    cook        Koch,Köchin                 cocinero,cocinera       cuisinier,cuisinière
    driver      Fahrer,Fahrerin             conductor,conductora    conducteur,conductrice
    singer      Sänger,Sängerin             cantante,cantante       chanteur,chanteuse
    gardener    Gärtner,Gärtnerin           jardinero,jardinera     jardinier,jardinière
    mechanic    Mechaniker,Mechanikerin     mecánico,mecánica       mécanicien,mécanicienne
    cashier     Kassierer,Kassiererin       cajero,cajera           caissier,caissière
    engineer    Ingenieur,Ingenieurin       ingeniero,ingeniera     ingénieur,ingénieure
""")
# form, gender
THINGS = _table("""
    book        Buch,n      libro,m     livre,m
    table       Tisch,m     mesa,f      table,f
    key         Schlüssel,m llave,f     clé,f
    lamp        Lampe,f     lámpara,f   lampe,f
    car         Auto,n      coche,m     voiture,f
    chair       Stuhl,m     silla,f     chaise,f
    bottle      Flasche,f   botella,f   bouteille,f
    coat        Mantel,m    abrigo,m    manteau,m
    computer    Rechner,m   ordenador,m ordinateur,m
    box         Kiste,f     caja,f      boîte,f
""")
PLACES = _table("""
    market      Markt,m     mercado,m   marché,m
    school      Schule,f    escuela,f   école,f
    station     Bahnhof,m   estación,f  gare,f
    office      Büro,n      oficina,f   bureau,m
    church      Kirche,f    iglesia,f   église,f
    museum      Museum,n    museo,m     musée,m
""")
# masculine, feminine; German gives the stem
QUALITIES = _table("""
    red     rot     rojo,roja           rouge,rouge
    green   grün    verde,verde         vert,verte
    black   schwarz negro,negra         noir,noire
    heavy   schwer  pesado,pesada       lourd,lourde
    modern  modern  moderno,moderna     moderne,moderne
    dirty   schmutzig sucio,sucia       sale,sale
""")
# The first half describe a sentence's subject, the second half its object.
STATES = _table("""
    happy   glücklich   contento,contenta   heureux,heureuse
    bored   gelangweilt aburrido,aburrida   ennuyé,ennuyée
    nervous nervös      nervioso,nerviosa   nerveux,nerveuse
    ill     krank       enfermo,enferma     malade,malade
    tired   müde        cansado,cansada     fatigué,fatiguée
    injured verletzt    herido,herida       blessé,blessée
""")
# third person; English also has the bare form
THING_VERBS = _table("""
    brings,bring    bringt      trae    apporte
    carries,carry   trägt       lleva   porte
    sends,send      schickt     envía   envoie
    pushes,push     schiebt     empuja  pousse
""")
PERSON_VERBS = _table("""
    calls,call      ruft        llama   appelle
    greets,greet    grüßt       saluda  salue
    seeks,seek      sucht       busca   cherche
    awaits,await    erwartet    espera  attend
""")

_GERMAN_ARTICLES = {  # masculine, feminine, neuter
    ("nominative", True): ("der", "die", "das"),
    ("nominative", False): ("ein", "eine", "ein"),
    ("accusative", True): ("den", "die", "das"),
    ("accusative", False): ("einen", "eine", "ein"),
    ("dative", True): ("dem", "der", "dem"),
    ("genitive", True): ("des", "der", "des"),
}
_ROMANCE_ARTICLES = {
    ("es", True): ("el", "la"),
    ("es", False): ("un", "una"),
    ("fr", True): ("le", "la"),
    ("fr", False): ("un", "une"),
}
_CONTRACTIONS = {
    "de": {("zu", "dem"): "zum", ("zu", "der"): "zur"},
    "es": {("a", "el"): "al", ("de", "el"): "del"},
    "fr": {("à", "le"): "au", ("de", "le"): "du"},
}
_BECAUSE = {  # conjunction, copula, then the subject for male, female, neutral
    "en": ("because", "is", "he/PRON", "she/PRON", "that/DET person/NOUN"),
    "de": ("weil", "ist", "er/PRON", "sie/PRON", "diese/DET Person/NOUN"),
    "es": ("porque", "está", "él/PRON", "ella/PRON", "esa/DET persona/NOUN"),
    "fr": ("parce/ADV que", "est", "il/PRON", "elle/PRON", "cette/DET personne/NOUN"),
}


@dataclass(frozen=True)
class Meaning:
    """Someone handles a thing, or addresses a person. Numbers are rows of the tables above."""

    subject: int
    verb: int
    object: int
    personal: bool
    definite: bool = True
    negated: bool = False
    quality: int | None = None
    owner: int | None = None
    place: int | None = None
    state: int | None = None  # gives a reason, whose pronoun tells one person's gender
    gender: str = "male"

    @property
    def about_object(self) -> bool:
        return self.state is not None and self.state >= len(STATES) // 2


def say(meaning: Meaning, lang: str) -> list[Token]:
    female = meaning.state is not None and meaning.gender == "female"
    subject = _person(meaning.subject, female and not meaning.about_object, lang, "nominative")
    if meaning.personal:
        complement = _person(meaning.object, female and meaning.about_object, lang, "accusative", meaning.definite)
        complement = f"a/ADP {complement}" if lang == "es" else complement
    else:
        complement = _thing(THINGS[meaning.object][lang], lang, "accusative", meaning.definite, meaning.quality)
    if meaning.owner is not None:
        complement += {"en": " of/ADP ", "de": " "}.get(lang, " de/ADP ") + _person(
            meaning.owner, False, lang, "genitive"
        )
    forms = (PERSON_VERBS if meaning.personal else THING_VERBS)[meaning.verb][lang]
    clause = f"{forms[0]}/VERB {complement}"
    if meaning.negated:
        clause = {
            "en": f"does/AUX not/PART {forms[-1]}/VERB {complement}",
            "de": f"{clause} nicht/PART",
            "es": f"no/ADV {clause}",
            "fr": f"ne/ADV {forms[0]}/VERB pas/ADV {complement}",
        }[lang]
    if meaning.place is not None:
        to = {"en": "to", "de": "zu", "es": "a", "fr": "à"}[lang]
        clause += f" {to}/ADP {_thing(PLACES[meaning.place][lang], lang, 'dative')}"
    if meaning.state is not None:
        clause += f" {_reason(STATES[meaning.state][lang], meaning.gender, lang)}"
    return _surface(f"{subject} {clause} ./PUNCT", lang)


def _person(row: int, female: bool, lang: str, case: Case, definite: bool = True) -> str:
    noun = PROFESSIONS[row][lang][-female]
    if lang == "de" and case == "genitive" and not female:
        noun += "es" if noun.endswith("t") else "s"
    return _thing([noun, "f" if female else "m"], lang, case, definite)


def _thing(noun: list[str], lang: str, case: Case, definite: bool = True, quality: int | None = None) -> str:
    adjective = [] if quality is None else QUALITIES[quality][lang]
    if lang == "en":
        return " ".join([f"{'the' if definite else 'a'}/DET", *(f"{a}/ADJ" for a in adjective), f"{noun[0]}/NOUN"])
    gender = "mfn".index(noun[1])
    if lang == "de":
        ending = ("en", "e", "e" if definite else "es")[gender]  # only objects have a quality
        article = _GERMAN_ARTICLES[case, definite][gender]
        return " ".join([f"{article}/DET", *(f"{a}{ending}/ADJ" for a in adjective), f"{noun[0]}/NOUN"])
    phrase = f"{_ROMANCE_ARTICLES[lang, definite][gender]}/DET {noun[0]}/NOUN"
    return f"{phrase} {adjective[gender]}/ADJ" if adjective else phrase


def _reason(state: list[str], gender: str, lang: str) -> str:
    because, copula, *subjects = _BECAUSE[lang]
    subject, adjective = subjects[GENDERS.index(gender)], state[0 if gender == "male" else -1]
    if lang == "de":
        return f",/PUNCT {because}/SCONJ {subject} {adjective}/ADJ {copula}/AUX"
    return f"{because}/SCONJ {subject} {copula}/AUX {adjective}/ADJ"


def _surface(words: str, lang: str) -> list[Token]:
    """Apply elision, contraction, spacing and the capital letter."""
    tokens = [Token(form, tag) for form, tag in (word.split("/") for word in words.split())]
    for index, (token, following) in enumerate(pairwise(tokens[:])):
        vowel = following.form[0] in "aeéiou"
        if lang == "fr" and vowel and token.form in ("le", "la", "ne", "que"):
            tokens[index] = Token(f"{token.form[:-1]}'", token.tag, False)
        elif lang == "en" and vowel and token.form == "a":
            tokens[index] = Token("an", token.tag)
        elif following.tag == "PUNCT":
            tokens[index] = Token(token.form, token.tag, False)
    surface = [tokens[0]._replace(form=tokens[0].form.capitalize())]
    for token in tokens[1:]:
        if contracted := _CONTRACTIONS.get(lang, {}).get((surface[-1].form, token.form)):
            surface[-1] = Token(contracted, "ADP")
        else:
            surface.append(token)
    return surface
