"""A first config for the user's own corpora, sized to them."""

import json
import math
import re
import shlex
from collections import Counter
from pathlib import Path
from string import Template

from interlingua.config import Corpus, Pair
from interlingua.corpus.parallel import read_bitext
from interlingua.errors import UserError
from interlingua.files import write_text
from interlingua.training.sampling import AUTO_PAIRS_PER_UPDATE
from interlingua.workflow.corpus_names import corpora_in

FEWEST_PAIRS = 50


def write_starter(files: list[Path], languages: Pair | None, output: Path) -> str:
    """Returns what to tell the user."""
    if output.exists():
        raise UserError(f"{output} is already there; name another file with --output")
    corpora = corpora_in(files, languages)
    sizes = list(map(_distinct_pairs, corpora))
    frequent = Counter(lang for corpus in corpora for lang in corpus.languages)
    turns = math.ceil(len(corpora) / AUTO_PAIRS_PER_UPDATE)  # many pairs take turns in the updates
    values = {
        "experiment": re.sub(r"[^A-Za-z0-9_-]", "", output.stem).lstrip("_-") or "experiment",
        "languages": list(frequent),
        "pivot": frequent.most_common(1)[0][0],
        "pairs": "all" if len(frequent) > 2 else [],
        "held_out": min(1000, max(sizes) // 10),
        "max_updates": min(20_000, max(400, max(sizes) // 1000 * 100)) * turns,
    }
    entries = (f"  - {{languages: {_yaml(corpus.languages)}, files: {_yaml(corpus.files)}}}" for corpus in corpora)
    template = Template(Path(__file__).with_name("starter.yaml").read_text("utf-8"))
    write_text(
        output, template.substitute({key: _yaml(own) for key, own in values.items()}, corpora="\n".join(entries))
    )
    return f"wrote {output} for {sum(sizes):,} pairs; now run: interlingua run --configfile {shlex.quote(str(output))}"


def _distinct_pairs(corpus: Corpus) -> int:
    pairs = len({hash(first) for first, second in read_bitext(corpus) if first and second and first != second})
    if pairs < FEWEST_PAIRS:
        raise UserError(f"{corpus.files[0]} has {pairs} distinct sentence pairs; at least {FEWEST_PAIRS} are needed")
    return pairs


def _yaml(value: object) -> str:
    """JSON is YAML too, and keeps a file called `#1` as text."""
    return json.dumps(value, ensure_ascii=False)
