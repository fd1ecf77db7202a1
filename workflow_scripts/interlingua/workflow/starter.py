"""A first config for the user's own corpus, sized to it."""

import json
import re
import shlex
from pathlib import Path
from string import Template

from interlingua.config import Corpus, validate
from interlingua.corpus.parallel import read_bitext
from interlingua.errors import UserError
from interlingua.files import write_text

FEWEST_PAIRS = 50
_LANGUAGE_IN_NAME = re.compile(r"(?:^|[._-])(?!txt|tsv|gz|src|tgt|trg|raw|tok)([a-z]{2,3})(?:\.txt)?(?:\.gz)?$", re.I)


def write_starter(files: list[Path], languages: tuple[str, str] | None, output: Path) -> str:
    """Returns what to tell the user."""
    if output.exists():
        raise UserError(f"{output} is already there; name another file with --output")
    named = [match[1] for file in files if (match := _LANGUAGE_IN_NAME.search(file.name))]
    if not languages and len(named) != 2:
        raise UserError("the files' names do not tell their languages; add them, as in --langs ca es")
    corpus = validate(Corpus, {"languages": languages or named, "files": list(map(str, files))})
    if len(set(corpus.languages)) < 2:
        raise UserError("a corpus needs two different languages; give them with --langs")
    pairs = len({hash(pair) for pair in read_bitext(corpus) if all(pair)})
    if pairs < FEWEST_PAIRS:
        raise UserError(f"{files[0]} has {pairs} distinct sentence pairs; at least {FEWEST_PAIRS} are needed")
    values = {
        "experiment": re.sub(r"[^A-Za-z0-9_-]", "", output.stem).lstrip("_-") or "experiment",
        "languages": corpus.languages,
        "files": corpus.files,
        "held_out": min(1000, pairs // 10),
        "vocabulary": min(8000, max(1000, pairs // 2000 * 100)),
        "max_updates": min(20_000, max(400, pairs // 1000 * 100)),
    }
    template = Template(Path(__file__).with_name("starter.yaml").read_text("utf-8"))
    # JSON is YAML too, and keeps a language called `no` or a file called `#1` as text.
    write_text(output, template.substitute({key: json.dumps(v, ensure_ascii=False) for key, v in values.items()}))
    return f"wrote {output} for {pairs:,} pairs; now run: interlingua run --configfile {shlex.quote(str(output))}"
