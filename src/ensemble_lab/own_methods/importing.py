"""Import a user's class by its dotted path."""

import sys
import traceback
from collections.abc import Sequence
from contextlib import chdir, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ensemble_lab.errors import InputError, did_you_mean


def look_in(folders: Sequence[str]) -> None:
    """Let modules in ``folders`` be imported. They come last, so that none shadows a library."""
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    # Bytecode is checked by size and second, which a quick edit can leave unchanged.
    sys.dont_write_bytecode = True


def import_object(path: str, key: str) -> Any:
    module_name, _, name = path.rpartition(".")
    if not module_name or module_name.endswith(".py") or name == "py" or "/" in path:
        raise InputError(
            f'{key}: "{path}" is not an import path. Write module.Class, as in sklearn.svm.SVC,'
            " or my_method.MyClassifier for a file my_method.py beside the config."
        )
    module = _import(module_name, key)
    if not callable(getattr(module, name, None)):
        where = f" It was loaded from {getattr(module, '__file__', None)}."
        hint = did_you_mean(name, dir(module)) or where
        raise InputError(f'{key}: {module_name} has no class "{name}".{hint}')
    return getattr(module, name)


def _import(name: str, key: str) -> ModuleType:
    """The file may double as a script, which prints, changes folder or exits as it loads."""
    try:
        with chdir(Path.cwd()), redirect_stdout(sys.stderr):
            return import_module(name)
    except SystemExit:
        raise InputError(
            f'{key}: "{name}" exits as it is imported. Put its script part under'
            ' `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
        where = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        raise InputError(
            f'{key}: "{name}" cannot be imported. {type(error).__name__}: {error}{where}'
        ) from error
