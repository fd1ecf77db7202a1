"""The names under which release 0.1 stored things. None of this may follow later changes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from interlingua.files import fingerprint, read_json
from interlingua.layout import Layout

CODE = "release 0.1"
_DEFAULTS = {
    "tie_output": False, "pos_head": "none", "family": "specific", "optimizer": "adam", "decay_until": 0,
    "weight_decay": 0, "clip_norm": 0, "pos_weight": 1, "contrastive_weight": 0, "contrastive_temperature": 0.1,
    "freeze": "none", "average": 1, "choose_by": "translation",
    # Later keys, at the values that it had no way to change.
    "sharing": dict.fromkeys(("embeddings", "encoder", "decoder", "output")), "groups": {}, "adapters": 0, "added": (),
    "target_tag": "decoder", "equal_weights": False, "sampling": "equal", "pairs_per_update": "all", "denoising": 0,
    "denoising_drop": 0.1, "denoising_shuffle": 3, "self_training": 0, "self_training_after": None, "fine_tune": False,
    "running_average": 0, "contrastive_margin": 0,
}  # fmt: skip


def without_defaults(sections: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: value for key, value in section.items() if (key, value) not in _DEFAULTS.items()}
        for name, section in sections.items()
    }


def state_name(record: dict[str, Any], directions: Sequence[str]) -> str:
    """The only place that tells a state's directions."""
    settings = without_defaults({key: record[key] for key in ("model", "training")})
    return fingerprint([record["inputs"], settings, directions, record["seed"], record["engine"], record["code"]])


def job_record(layout: Layout, name: str) -> dict[str, Any] | None:
    record = read_json(path) if (path := layout.record(name)).exists() else {}
    return record if "arguments" in record.get("settings", {}) else None


def run_record(layout: Layout, job: dict[str, Any]) -> dict[str, Any]:
    path = layout.runs / Path(job["run"] or "by hand").name
    return dict(read_json(path)) if path.exists() else {}


def has_written(layout: Layout) -> bool:
    return any(layout.record("*").parent.glob("training-code.*.json"))


def shown_files(layout: Layout) -> Iterator[tuple[str, list[Path]]]:
    """The jobs of its tables, figures and pages, with their files."""
    for path in sorted(layout.record("*").parent.glob("[!.]*.json")) if has_written(layout) else ():
        kind, _, name = path.stem.partition(".")
        files = {
            "table": [layout.table(name, suffix) for suffix in ("md", "tex", "csv")],
            "figure": [layout.figure(name, suffix) for suffix in ("png", "pdf")],
            "page": [layout.report],
            "explorer": [layout.root / "explorer.html"],
        }.get(kind)
        if files and job_record(layout, path.stem):
            yield path.stem, files
