"""A module's definitions, reduced to what they compute: no comments, docstrings, annotations or messages."""

import ast
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path

IMPORT_ROOT = Path(__file__).parents[2]
Function = ast.FunctionDef | ast.AsyncFunctionDef


def module_path(module: str) -> Path | None:
    """None for a module that is not this project's."""
    if module.partition(".")[0] not in ("interlingua", "fairseq_plugin"):
        return None
    stem = IMPORT_ROOT.joinpath(*module.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


@dataclass(eq=False)
class Piece:
    """A function, a method, a class without its methods, or any other statement."""

    module: "Module"
    node: ast.stmt
    owner: str = ""  # a method's class
    methods: dict[str, list["Piece"]] = field(default_factory=dict)

    @cached_property
    def _reduced(self) -> tuple[ast.AST, list[ast.AST]]:
        reducer = _Reducer()
        return reducer.visit(self.node) or ast.Pass(), reducer.annotations

    @cached_property
    def text(self) -> str:
        # Python versions differ in how they quote f-strings.
        return f"{self.owner} {ast.unparse(self._reduced[0])}".replace('"', "'")

    @cached_property
    def uses(self) -> tuple[set[str], set[str]]:
        """The dotted names that it mentions, its types included; and every attribute that it looks up."""
        code, annotations = self._reduced
        nodes = [node for tree in (code, *annotations) for node in ast.walk(tree)]
        inner = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
        names = {
            _dotted(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute) and id(node) not in inner
        }
        return names - {""}, {node.attr for node in nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def imports(self) -> dict[str, str]:
        return self.module.bindings(self.node)


class Module:
    def __init__(self, name: str, path: Path) -> None:
        self.path, self._package = path, name if path.stem == "__init__" else name.rpartition(".")[0]
        self.definitions: dict[str, list[Piece]] = {}
        self.effects: list[Piece] = []  # statements that define no name
        self.imports: dict[str, str] = {}
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, Function | ast.ClassDef):
                self.definitions.setdefault(node.name, []).append(self._piece(node))
                continue
            self.imports |= self.bindings(node)
            stored = [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and stored:
                for target in stored:
                    self.definitions.setdefault(target, []).append(Piece(self, node))
            elif not _only_imports(node) and not _is_docstring(node):
                self.effects.append(Piece(self, node))

    def _piece(self, node: Function | ast.ClassDef) -> Piece:
        piece = Piece(self, node)
        if isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, Function):
                    piece.methods.setdefault(method.name, []).append(Piece(self, method, node.name))
            node.body = [statement for statement in node.body if not isinstance(statement, Function)]
        return piece

    def bindings(self, tree: ast.AST) -> dict[str, str]:
        """What each name that `tree` imports stands for, as a dotted path."""
        bound = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    bound[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                origin = resolve_name("." * node.level + (node.module or ""), self._package)
                bound |= {alias.asname or alias.name: f"{origin}.{alias.name}" for alias in node.names}
        return bound

    @cached_property
    def templates(self) -> list[str]:
        return [path.read_text("utf-8") for path in sorted(self.path.parent.glob(f"templates/{self.path.stem}.*"))]


@cache
def read_module(name: str) -> Module | None:
    return Module(name, path) if (path := module_path(name)) else None


class _Reducer(ast.NodeTransformer):
    def __init__(self) -> None:
        self.annotations: list[ast.AST] = []

    def _note(self, annotation: ast.expr | None) -> None:
        if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
            self.annotations.append(ast.parse(annotation.value, mode="eval"))
        elif annotation:
            self.annotations.append(annotation)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        self._note(node.annotation)
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._note(node.returns)
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self._note(node.annotation)
        node.annotation = ast.Constant(...)
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Assert(self.visit(node.test))

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        logs = isinstance(node.value, ast.Call) and _dotted(node.value.func).startswith("log.")
        return None if logs or _is_docstring(node) else self.generic_visit(node)


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return (start := _dotted(node.value)) and f"{start}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _only_imports(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return all(map(_only_imports, node.body + node.orelse))
    return isinstance(node, ast.Import | ast.ImportFrom)
