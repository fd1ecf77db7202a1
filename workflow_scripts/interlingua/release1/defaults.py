"""An experiment that release 0.1 began goes on with that release's defaults, until it is trained anew."""

from pathlib import Path

from interlingua.config import Config
from interlingua.experiment import parse_config
from interlingua.files import read_json
from interlingua.layout import Layout
from interlingua.release1.names import CODE, has_written
from interlingua.workflow.lineage import read_lineage


def marker(layout: Layout) -> Path:
    return layout.lineage("any").with_name("release-0.1")


def began_under_it(layout: Layout) -> bool:
    if marker(layout).exists():
        return True
    if lineages := [read_lineage(layout, path.stem) for path in layout.lineage("any").parent.glob("tokenize.*.json")]:
        return all(lineage and lineage.code == CODE for lineage in lineages)
    scores = sorted(layout.root.glob("scores/*/seed*/*.json"))[:1]
    return has_written(layout) or any("lineage" in read_json(path) for path in scores)


def as_it_read(config: Config) -> Config:
    """It had only Moses, another default tagger, as many batches for every pair, and language codes in lower case."""
    values = config.model_dump(mode="json")
    for section in (values, values["valid"], *values["tests"]):
        section["languages"] = [lang if "-" in lang else lang.lower() for lang in section["languages"]]
    if values["text"] == "auto":
        values["text"] = "moses"
    if values["tagger"]["package"] == "default_fast":
        values["tagger"]["package"] = "combined_nocharlm"
    for key, then in (("sampling", "equal"), ("pairs_per_update", "all")):
        if values["training"][key] == "auto":
            values["training"][key] = then
    return parse_config(values)
