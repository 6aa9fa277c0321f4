"""Compile kernels into a cache that many jobs on different processors can share.

numba's own cache keeps one index per function, which two kinds of processor can overwrite in
turn, and it misses edits to helpers in other files. Here each processor and each version of the
code has its own folder, and each kernel one signature. Processes that race then write the same
files, each by an atomic rename, and need no lock.
"""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from ensemble_lab.base.imports import trace
from ensemble_lab.base.keys import digest

# Its attributes are set as numba loads, where a type checker cannot see them.
_CONFIG: Any = numba.config


def cached_kernel(signature: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` for a kernel's entry point; its helpers take plain ``numba.njit``."""

    def compile_kernel(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(nogil=True, **options)(function)
        if _CONFIG.DISABLE_JIT:
            return kernel
        folder = cache_folder(function.__module__)
        # A cache that is read-only or full costs time, never the run.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # numba would fall back on a folder beside the source, shared by all processors.
            if os.access(folder, os.W_OK):
                _enable_caching(kernel, folder)
                _load_or_compile(kernel, signature)
        if not kernel.signatures:
            kernel = numba.njit(signature, nogil=True, **options)(function)
        kernel.disable_compile()
        return kernel

    return compile_kernel


def cache_folder(module: str) -> Path:
    """Where this processor keeps the compiled code of ``module``."""
    root = Path(_CONFIG.CACHE_DIR or user_cache_path("ensemble-lab"))
    processor = (
        llvmlite.binding.get_host_cpu_name(),
        get_host_cpu_features(),
        _CONFIG.CPU_NAME,
        _CONFIG.CPU_FEATURES,
    )
    return root / "kernels" / digest(processor, numba.__version__, trace(module)[0])


def _load_or_compile(kernel: Any, signature: Any) -> None:
    try:
        # ``compile`` would load it too, but first all that numba can compile: half a second.
        rtsys.initialize(kernel.targetctx)
        if stored := kernel._cache._load_overload(signature, kernel.targetctx):
            kernel.add_overload(stored)
        else:
            kernel.compile(signature)
    except (EOFError, pickle.UnpicklingError):
        # A crash of the machine can cut a file short. This empties the cache's index.
        kernel.recompile()
        kernel.compile(signature)


def _enable_caching(kernel: Any, folder: Path) -> None:
    default = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = str(folder)
    try:
        kernel.enable_caching()
    finally:
        _CONFIG.CACHE_DIR = default
