"""Solr's query syntax: the terms of a plain or parsed query in, an OR query out."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(
    r"""
      (?P<excluding> (?<![^\s(|]) [-!] (?=\S) | \bNOT\b )
    | \b\w{1,40}Query (?=\() | [^\W\d][\w.]{0,80} : (?=[^\s/]) | \*:\*    # query classes and fields
    | [\^~][\d.]* | /no_coord | \+ | && | \|\|? | \b(?:AND|OR)\b            # boosts, slop and operators
    | (?P<range> [\[{] \S{1,80} \sTO\s \S{1,80} [\]}] )
    | (?P<open> \( ) | (?P<close> \) )
    | " (?P<phrase> (?:\\.|[^"\\])* ) "
    | (?P<word> (?:\\.|[^\s()"^~|\\])+ )
    """,
    re.VERBOSE,
)


def query_terms(query: str) -> list[str]:
    """Words and quoted phrases. Excluded ones are left out: their translations would find what was excluded."""
    terms, groups, excluding = [], [False], False
    for token in _TOKEN.finditer(query):
        kind = token.lastgroup
        if kind == "open":
            groups.append(excluding or groups[-1])
        elif kind == "close" and len(groups) > 1:
            groups.pop()
        elif kind in ("phrase", "word") and not (excluding or groups[-1]):
            terms.append(" ".join(re.sub(r"\\(.)", r"\1", token[kind]).split()))
        if kind:
            excluding = kind == "excluding"
    return [term for term in terms if any(map(str.isalnum, term))]


def quoted(text: str) -> str:
    """Between quotes, only these two characters mean anything."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def or_query(terms: Iterable[str]) -> str:
    return " OR ".join(map(quoted, dict.fromkeys(terms)))
