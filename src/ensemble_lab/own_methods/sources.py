"""Identify the code behind a user's method, so that editing it retrains that method alone."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ensemble_lab.digests import PACKAGE, code_digest, digest, source_digest
from ensemble_lab.own_methods.build import Spec, import_paths
from ensemble_lab.own_methods.importing import import_object

_OUR_MODELS = ("models.ecoc", "models.forest", "models.network")


def method_code(method: Spec, key: str) -> str:
    """A digest of the user's files that the method imports, and of its libraries' versions."""
    found: dict[str, str] = {}
    for path in import_paths(method):
        home = import_object(path, key).__module__
        package, _, module = home.partition(".")
        if package == PACKAGE.name:
            found[home] = code_digest(module)
        else:
            found[f"{package} version"] = _version(package)
        if not path.startswith(f"{PACKAGE.name}."):
            _follow(path.rpartition(".")[0], found)
    return digest(found)


def _version(package: str) -> str:
    if hasattr(sys.modules[package], "__version__"):
        return str(sys.modules[package].__version__)
    if _is_local(_find(package)):
        return ""
    return " ".join(sorted({version(name) for name in packages_distributions().get(package, [])}))


def _follow(module: str, found: dict[str, str]) -> None:
    package = module.partition(".")[0]
    if package == PACKAGE.name:
        found[package] = code_digest(*_OUR_MODELS)
        return
    # The package first: looking for a submodule would import it.
    if module in found or not _is_local(_find(package)):
        return
    spec = _find(module)
    if spec and spec.origin and spec.origin.endswith(".py"):
        source = Path(spec.origin).read_bytes()
        found[module] = source_digest(source)
        for name in (module.rpartition(".")[0] or module, *_imports(source, spec.parent)):
            _follow(name, found)


def _find(module: str) -> ModuleSpec | None:
    try:
        return find_spec(module)
    except (ImportError, ValueError):
        return None


def _is_local(spec: ModuleSpec | None) -> bool:
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return any(not any(map(Path(str(place)).is_relative_to, installed)) for place in places)


def _imports(source: bytes, package: str | None) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
