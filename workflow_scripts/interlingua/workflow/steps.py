"""Where each step's function lives, and a fingerprint of the code that it runs."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from interlingua.files import fingerprint

PACKAGE = Path(__file__).parents[1]

# A step is the function of its name in the first module. Further modules are those that it loads
# lazily; whatever any of them imports at the top counts too.
STEPS = {
    "make_sets": ["corpus.sets"],
    "clean": ["corpus.clean"],
    "tokenize": ["text.tokenize"],
    "vocabulary": ["text.arrays"],
    "joint_vocabulary": ["text.arrays"],
    "binarize": ["text.arrays"],
    "train_tagger": ["text.train_tagger"],
    "tag": ["text.tagger"],
    "tag_references": ["text.tagger"],
    "align_tags": ["text.arrays"],
    "train": ["training.train"],
    "translate": ["evaluation.translation", "inference.translate", "inference.beam"],
    "score_bleu": ["evaluation.bleu"],
    "encode": ["evaluation.vectors", "inference.encode"],
    "score_pos": ["evaluation.pos"],
    "score_pos_probe": ["evaluation.pos_probe"],
    "score_retrieval": ["evaluation.retrieval"],
    "score_xnli": ["evaluation.xnli", "inference.encode"],
    "score_gender": ["evaluation.gender", "inference.encode"],
    "project": ["evaluation.projection", "inference.encode", "inference.decoder_layers"],
    "sts_pairs": ["evaluation.sts_pairs"],
    "score_sts": ["evaluation.sts", "inference.encode"],
    "score_encoder": ["evaluation.encoders"],
    "mining_sets": ["evaluation.mining_sets"],
    "score_mining": ["evaluation.mining", "inference.encode"],
    "train_online": ["evaluation.online", "applications.online"],
    "score_online": ["evaluation.online", "inference.translate", "inference.beam"],
    "fit_reranker": ["evaluation.expansion", "applications.search", "inference.encode"],
    "score_expansion": ["evaluation.expansion"],
    "metrics": ["report.results"],
    "table": ["report.tables"],
    "tables": ["report.tables"],
    "figure": ["report.figures"],
    "explorer": ["report.explorer"],
    "page": ["report.page"],
}
FAIRSEQ_MODULES = ["training.fairseq", "fairseq_plugin.task", "fairseq_plugin.model", "fairseq_plugin.criterion"]
# These say where and how a step runs, never what it computes.
PLUMBING = {"config", "errors", "job", "layout", "provenance", "training.allocation"}


def code_fingerprint(*modules: str) -> str:
    """Of the modules, all that they import from this package, and their templates."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (module := pending.pop()) not in found and module not in PLUMBING:
            found[module], imported = _read(module)
            pending += imported
    return fingerprint(found)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    templates = [template.read_text("utf-8") for template in sorted(path.parent.glob(f"templates/{path.stem}.*"))]
    return "".join([canonical(tree), *templates]), [name for name in _imports(tree) if _path(name).exists()]


def canonical(tree: ast.Module) -> str:
    """The code without comments, docstrings or formatting."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    # Python versions differ in how they quote f-strings.
    return ast.unparse(tree).replace('"', "'")


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("interlingua"):
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names)):
                yield str(name).removeprefix("interlingua.")


def _path(module: str) -> Path:
    root = PACKAGE.parent if module.startswith("fairseq_plugin") else PACKAGE
    return root / f"{module.replace('.', '/')}.py"
