"""Fetching a public corpus by its mtdata id. That library knows its address, its archive and its format."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from mtdata.cache import Cache
from mtdata.entry import DatasetId
from mtdata.index import Index
from mtdata.parser import Parser

from interlingua.corpus.download import ARCHIVES
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze, write_lines


def fetch_mtdata(name: str, outputs: Sequence[Path]) -> None:
    try:
        entry = Index.get_instance().entries[DatasetId.parse(name)]
    except Exception:  # it raises bare ones for an id that is malformed
        raise UserError(f"mtdata has no corpus '{name}'; `mtdata list -l deu-eng` lists those of a pair") from None
    ARCHIVES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=ARCHIVES) as scratch:
        both = Path(scratch, "both.tsv")
        try:
            local = Cache(ARCHIVES / "mtdata").get_entry(entry)
            segments = Parser(local, ext=entry.in_ext or None, ent=entry).read_segs(show_pbar=False)
            write_lines(both, ("\t".join(map(squeeze, row[:2])) for row in segments if len(row) > 1))
        except Exception as error:
            raise UserError(
                f"cannot get {name} ({error}); you can put its sides at {outputs[0]} and beside it"
            ) from None
        for side, output in enumerate(outputs):
            if not output.exists():
                write_lines(output, (line.split("\t")[side] for line in read_lines(both)))
