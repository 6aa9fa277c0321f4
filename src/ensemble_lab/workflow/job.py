"""What every script in ``workflow/scripts`` runs inside."""

import gc
import logging
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ensemble_lab.base.errors import InputError
from ensemble_lab.base.files import locked, remove, write
from ensemble_lab.base.keys import job_key, read_code_anew, recall_readings

_THREAD_LIMITS = (
    "LOKY_MAX_CPU_COUNT",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "POLARS_MAX_THREADS",
)

log = logging.getLogger("ensemble_lab")


@contextmanager
def running() -> Iterator[Any]:
    """Give the script its ``snakemake`` object, with all that it prints going to its log.

    A result is kept only if the key is still true at the end. A rule with the param ``stamp`` has
    no key in its outputs' names, and leaves the key in the name of an empty file.
    """
    job, started = sys.modules["__main__"].snakemake, time.monotonic()
    params = dict(job.params.items())
    # Snakemake limits OpenMP and BLAS. LightGBM and `n_jobs=-1` ask joblib instead.
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, str(job.threads)))
    if not params.get("users_code"):
        # Collecting garbage takes a fifth of the time of drawing, and of importing numba.
        gc.set_threshold(20_000)
    recall_readings()

    with _logging_to(job.log[0]):
        log.info("Started %s %s", job.rule, " ".join(job.output))
        if "stamp" in params:
            with _stamping(Path(params["stamp"]), key := _current_key()):
                yield job
                _require(key == _current_key())
        elif planned := job.wildcards.get("key"):
            _require(planned == _current_key())
            yield job
            _keep_if_true(job.output)
        else:
            yield job
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        log.info(
            "Finished in %.1f s, with %.1f s of processor time and %.0f MB at most",
            time.monotonic() - started,
            time.process_time(),
            peak / (1e6 if sys.platform == "darwin" else 1e3),
        )
    # The collection at exit would walk every library's objects, for up to half a second.
    gc.freeze()


def do_each(jobs: Mapping[str, Any], do: Callable[[Path, Any], None]) -> None:
    """Do those jobs of another rule whose files are missing. One that fails stops no other."""
    failures = []
    for file, params in jobs.items():
        if not Path(file).exists():
            log.info("Making %s", file)
            try:
                do(Path(file), params)
            except Exception as error:
                log.info("It failed: %s", error)
                error.add_note(f"It was to make {file}.")
                failures.append(error)
            else:
                _keep_if_true([file])
    if failures:
        raise failures[0]


def _current_key() -> str:
    script = sys.modules["__main__"]
    job = script.snakemake
    # A user's method may have changed sys.path.
    read_code_anew(search_again=False)
    return job_key(Path(str(script.__file__)), job.input, dict(job.params.items()))


def _keep_if_true(files: Iterable[str]) -> None:
    if sys.modules["__main__"].snakemake.wildcards.get("key") != _current_key():
        remove(map(Path, files))
        _require(False)


def _require(unchanged: bool) -> None:
    if not unchanged:
        raise InputError(
            "The settings, the code, a library or a method's file changed while this run was under"
            " way, so this file's key is out of date. Start the run again. If a method itself"
            " writes to a file that its `params` name, give it `files: false`."
        )


@contextmanager
def _stamping(stem: Path, key: str) -> Iterator[None]:
    """Older stamps go first and the new one comes last, so none vouches for half-done work."""
    # A job of a killed run may still be at work here.
    with locked(stem.with_name(f".{stem.name}.lock")):
        remove(stem.parent.glob(f"{stem.name}-*"))
        yield
        write(Path(f"{stem}-{key}"), "")


@contextmanager
def _logging_to(path: str) -> Iterator[None]:
    """End a failed job with its cause on the log's last lines, where the terminal looks for it."""
    terminal = os.dup(2)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    log.setLevel(logging.INFO)
    try:
        with Path(path).open("wb") as file:
            for descriptor in (1, 2):
                os.dup2(file.fileno(), descriptor)
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = "\n".join([f"Error: {kind}{error}", *getattr(error, "__notes__", []), ""])
        if not isinstance(error, InputError | OSError):
            log.exception("Where it failed:")
        try:
            sys.stdout.flush()
            print(cause, end="", file=sys.stderr, flush=True)
        except OSError:
            # A full disk takes no log.
            os.write(terminal, cause.encode())
        sys.exit(1)
