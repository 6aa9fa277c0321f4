"""Follow ``import`` statements through this package and a user's files, without running them."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import all_suffixes
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ensemble_lab.base import deferred
from ensemble_lab.base.public import MODULES

PACKAGE = Path(__file__).parents[1]

_PUBLIC = {f"ensemble_lab.{name}": module for name, module in MODULES.items()}
_ALIASES = _PUBLIC | {f"{deferred.__name__}.{name}": to for name, to in deferred.LIBRARIES.items()}
# No edit to these can change a number.
_PLUMBING = {
    "ensemble_lab",
    *(f"ensemble_lab.base.{module}" for module in ("costs", "deferred", "errors", "files", "keys")),
    "ensemble_lab.models.kernel_cache",
    "ensemble_lab.workflow.job",
}
# To look these up by their import names would read every installed package's list of files.
_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
}
_providers = cache(metadata.packages_distributions)
# What ``read_source`` has found, by all that it was given. No edit can make an entry untrue.
readings: dict[str, tuple[str, list[str]]] = {}


def trace(*names: str) -> tuple[dict[str, str], set[str]]:
    """A hash of each module that ``names`` import at any depth, and the libraries that they do.

    A name is a module, or ``module:function`` for the part of it that the function uses.
    """
    sources, libraries = {}, set()
    waiting, seen = list(names), set(_PLUMBING)
    while waiting:
        name = waiting.pop()
        module, _, function = _ALIASES.get(name, name).partition(":")
        top = module.partition(".")[0]
        if name in seen or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        if top != PACKAGE.name and _is_library(top):
            libraries.add(top)
        elif file := file_of(module):
            parent = module.rpartition(".")[0]
            package = module if file.stem == "__init__" else parent
            found, imported = read_source(file.read_bytes(), package, function)
            sources[f"{module}:{function}" if function else module] = found
            waiting += [parent or module, *imported]
    return sources, libraries


def read_source(source: bytes, package: str = "", function: str = "") -> tuple[str, list[str]]:
    """A hash of what the source does, comments, docstrings and layout aside, and its imports."""
    asked = f"{hashlib.sha256(source).hexdigest()} {package} {function}"
    if asked not in readings:
        readings[asked] = _parsed(source, package, function)
    return readings[asked]


def _parsed(source: bytes, package: str, function: str) -> tuple[str, list[str]]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # A compiled extension, for one.
        return hashlib.sha256(source).hexdigest(), []
    if function:
        tree.body = _used_by(function, tree.body)
    imported: list[str] = []
    documented = ast.Module | ast.ClassDef | ast.FunctionDef
    for node in _statements(tree):
        imported += _imported_by(node, package)
        if isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:]
    return hashlib.sha256(_plain(tree).encode()).hexdigest(), imported


def versions(libraries: Iterable[str]) -> dict[str, str]:
    """The installed version of each library, and of all that it requires."""
    found: dict[str, str] = {}
    waiting = [name for library in libraries for name in _distributions(library)]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name], required = requirements(name)
            waiting += required
    return found


@cache
def requirements(distribution: str) -> tuple[str, list[str]]:
    """Its version, empty if it is not installed, and the names of what it always requires."""
    with suppress(metadata.PackageNotFoundError):
        about = metadata.metadata(distribution)
        lines = [line for line in about.get_all("Requires-Dist", []) if "extra ==" not in line]
        return about["Version"], [re.split(r"[^\w.-]", line)[0].lower() for line in lines]
    return "", []


def _distributions(library: str) -> list[str]:
    name = _DISTRIBUTIONS.get(library, library)
    if requirements(name)[0] or not places(library):
        return [name]
    return list(_providers().get(library, []))


@cache
def places(top: str) -> list[Path]:
    """The folders of a top-level package, or a module's file."""
    with suppress(ImportError, ValueError):
        if spec := find_spec(top):
            return [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    return []


def _is_library(top: str) -> bool:
    return all({"site-packages", "dist-packages"} & set(place.parts) for place in places(top))


@cache
def file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    for place in places(top):
        base = place.joinpath(*parts)
        for file in (base / "__init__.py", base, *(Path(f"{base}{s}") for s in all_suffixes())):
            if file.is_file():
                return file
    return None


def _statements(tree: ast.Module) -> list[ast.AST]:
    """As ``ast.walk``, but without the many expressions, which hold no import or docstring."""
    found: list[ast.AST] = [tree]
    for node in found:
        for block in ("body", "handlers", "cases", "orelse", "finalbody"):
            found += getattr(node, block, ())
    return found


def _imported_by(node: ast.AST, package: str) -> Iterator[str]:
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
            yield base
    yield from names
    bound = [name.partition(".")[0] for name in names] if isinstance(node, ast.Import) else []
    # Either gives access to the whole public library.
    if PACKAGE.name in bound or f"{PACKAGE.name}.*" in names:
        yield from _PUBLIC


def _used_by(function: str, body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that define the function or a name that it uses, and any that may act."""
    statements: list[tuple[ast.stmt, set[str]]] = []
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]})
                statements.append((single, {alias.asname or alias.name.partition(".")[0]} - {"*"}))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            statements.append((node, {node.name}))
        elif isinstance(node, ast.Assign) and all(isinstance(t, ast.Name) for t in node.targets):
            statements.append((node, _names(node, ast.Store)))
        else:
            statements.append((node, set()))
    wanted, kept = {function.partition(".")[0]}, None
    while kept != (needed := [node for node, names in statements if names & wanted or not names]):
        kept = needed
        wanted.update(*(_names(node, ast.Load) for node in needed))
    return needed


def _names(node: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _plain(node: object) -> str:
    """A syntax tree as text that, unlike ``ast.dump``'s, is the same in each Python version."""
    if isinstance(node, ast.AST):
        fields = [
            f"('{name}', {_plain(value)})"
            for name in sorted(node._fields)
            if (value := getattr(node, name, None)) not in (None, [])
        ]
        return f"('{type(node).__name__}', [{', '.join(fields)}])"
    return f"[{', '.join(map(_plain, node))}]" if isinstance(node, list) else ascii(node)
