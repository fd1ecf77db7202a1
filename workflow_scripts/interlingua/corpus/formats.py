"""What kind of file a corpus is, by its name or else by how it begins."""

import re
from pathlib import Path
from typing import Literal

from interlingua.errors import UserError
from interlingua.files import COMPRESSED, read_blocks

Format = Literal["text", "csv", "jsonl", "xml", "sgml"]

SUFFIXES: dict[str, Format] = {
    ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".tmx": "xml", ".xml": "xml", ".sgm": "sgml", ".sgml": "sgml",
}  # fmt: skip
_OTHERS = {
    "an archive": ".zip .tar .tgz .7z .rar",
    "a spreadsheet": ".xlsx .xls .ods",
    "a document": ".pdf .doc .docx .odt .rtf .html .htm .epub",
    "a Parquet or Arrow table": ".parquet .arrow",
    "an XLIFF file": ".xlf .xliff .sdlxliff",
    "a gettext catalogue": ".po .pot",
    "a subtitle file": ".srt .vtt",
}
_BEGINNINGS = {b"PK\x03\x04": "an archive or an office file", b"%PDF": "a document", b"PAR1": "a Parquet table"}


def own_suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in COMPRESSED else path).suffix.lower()


def format_of(path: Path) -> Format:
    suffix = own_suffix(path)
    if kind := next((kind for kind, suffixes in _OTHERS.items() if suffix in suffixes.split()), None):
        refuse(path, f"{kind} ({suffix})")
    start = next(read_blocks(path), b"").removeprefix(b"\xef\xbb\xbf").lstrip()
    if kind := _BEGINNINGS.get(start[:4]):
        refuse(path, kind)
    if re.match(rb"<(srcset|refset|tstset)\b", start, re.IGNORECASE):
        return "sgml"
    if re.match(rb"<(\?xml|!DOCTYPE|tmx|dataset|mteval)\b", start):
        return "xml"
    if re.match(rb'\{\s*"[^"\n]*"\s*:.*\}\s*?(\n|$)', start):
        return "jsonl"
    if suffix == ".json":
        refuse(path, "JSON, but not JSON lines")
    return SUFFIXES.get(suffix, "text")


def refuse(path: Path, kind: str) -> None:
    raise UserError(
        f"{path} is {kind}, which cannot be read. Save it as plain text, a tab- or comma-separated table, "
        "JSON lines, TMX, or WMT's SGML or XML"
    )
