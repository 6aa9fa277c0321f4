"""Digests of settings, and of the code that a module runs."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent

# No edit to these can change a number.
_PLUMBING = {"atomic", "digests", "errors", "kernel_cache"}


def digest(*parts: object) -> str:
    """Twelve hex digits that identify JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def source_digest(source: bytes) -> str:
    """Identify Python source by what it does: comments, docstrings and layout do not count."""
    return _tree_digest(ast.parse(source))


def code_digest(*modules: str) -> str:
    """Identify modules of this package, such as ``"models.ecoc"``, with all that they import."""
    return digest({module: _parse(module)[0] for module in imported_modules(*modules)})


def imported_modules(*modules: str) -> set[str]:
    """The modules and those of this package that they import, at any depth or inside functions."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and module not in _PLUMBING:
            found.add(module)
            waiting.extend(_parse(module)[1])
    return found


def read_code_anew() -> None:
    """Forget the source that has been read, so that later digests see any edit since."""
    _parse.cache_clear()


def _path(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    return _digest_and_imports(_path(module).read_bytes())


@cache
def _digest_and_imports(source: bytes) -> tuple[str, list[str]]:
    tree = ast.parse(source)
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = [name.partition(".")[2] for name in names if name.startswith(f"{PACKAGE.name}.")]
    return _tree_digest(tree), [name for name in ours if _path(name).is_file()]


def _tree_digest(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, documented) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return digest(_plain(tree))


def _plain(node: object) -> object:
    """A syntax tree in a form that, unlike ``ast.dump``'s, is the same in each Python version."""
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {name: _plain(value) for name, value in fields.items()}]
    return [_plain(item) for item in node] if isinstance(node, list) else ascii(node)
