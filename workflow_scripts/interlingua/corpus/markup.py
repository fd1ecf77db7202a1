"""Readers of TMX, of WMT's SGML and XML, and of JSON lines. Each unit has its texts by language code."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.sax.saxutils import unescape

from lxml import etree

from interlingua.corpus.formats import refuse
from interlingua.errors import UserError
from interlingua.files import read_blocks, read_lines

Unit = dict[str, list[str]]  # language -> a text, then any further references; "" is a language not named

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES_IN_TMX = ("{*}bpt", "{*}ept", "{*}it", "{*}ph", "{*}ut")  # they hold the original's markup, not its text
_SEGMENT = re.compile(r"<doc\b([^>]*)>|<seg\b[^>]*>(.*?)</seg>", re.IGNORECASE | re.DOTALL)


def read_xml(path: Path) -> Iterator[Unit]:
    parser = etree.XMLPullParser(("start", "end"), resolve_entities=False, no_network=True)
    root = None
    try:
        for block in read_blocks(path):
            parser.feed(block)
            for event, element in parser.read_events():
                name = etree.QName(element).localname
                if (root := root or name) not in ("tmx", "dataset"):
                    if root not in ("mteval", "srcset", "refset", "tstset"):
                        refuse(path, f"XML of the kind <{root}>")
                    yield from read_sgml(path)
                    return
                if event == "end" and name in ("tu", "doc"):
                    yield from [_translation_unit(element)] if name == "tu" else _document(element)
                    element.getparent().remove(element)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UserError(f"{path}: damaged XML ({error})") from None


def _translation_unit(unit: Any) -> Unit:
    etree.strip_elements(unit, *_CODES_IN_TMX, with_tail=False)
    variants = ((own.get(_XML_LANG) or own.get("lang", ""), own.find("{*}seg")) for own in unit.iterfind("{*}tuv"))
    return {lang: ["".join(segment.itertext())] for lang, segment in variants if segment is not None}


def _document(document: Any) -> Iterator[Unit]:
    """The test suites that WMT mixes into its sets have no references."""
    versions = [
        (own.get("lang", ""), {segment.get("id"): "".join(segment.itertext()) for segment in own.iter("seg")})
        for own in document.iterchildren("src", "ref")
    ]
    for number in versions[0][1] if versions and not document.get("testsuite") else ():
        unit: Unit = defaultdict(list)
        for lang, segments in versions:
            unit[lang].append(segments.get(number, ""))
        yield unit


def read_sgml(path: Path) -> Iterator[Unit]:
    """It is no XML, and often not valid SGML: `&` may stand bare. Each `sysid` is one reference."""
    by_system, system = defaultdict(list), ""
    for match in _SEGMENT.finditer("\n".join(read_lines(path))):
        if match[2] is None:
            system = named[1] if (named := re.search(r'sysid="([^"]*)"', match[1])) else ""
        else:
            by_system[system].append(unescape(match[2], {"&quot;": '"', "&apos;": "'"}))
    if len(set(map(len, by_system.values()))) != 1:
        counts = ", ".join(f"'{name}' has {len(own):,}" for name, own in by_system.items()) or "there are none"
        raise UserError(f"{path}: expected as many <seg> elements for each sysid, but {counts}")
    return ({"": list(texts)} for texts in zip_longest(*by_system.values()))


def read_json_lines(path: Path) -> Iterator[Unit]:
    """`{"en": ..., "de": ...}`, perhaps under the key `translation`."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                record = json.loads(line)
                texts = record["translation"] if isinstance(record.get("translation"), dict) else record
            except (ValueError, AttributeError) as error:
                raise UserError(f"{path}, line {number}: not a JSON object ({error})") from None
            yield {key: [text] for key, text in texts.items() if isinstance(text, str) and key != "id"}
