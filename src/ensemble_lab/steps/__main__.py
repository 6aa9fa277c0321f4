"""Run the step that standard input orders: ``python -m ensemble_lab.steps LOG THREADS``."""

import json
import logging
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from ensemble_lab.digests import code_digest, read_code_anew
from ensemble_lab.errors import InputError
from ensemble_lab.steps.task import Task

log = logging.getLogger("ensemble_lab")


def main() -> int:
    log_path, threads = sys.argv[1:]
    order = json.load(sys.stdin)
    try:
        _log_to(Path(log_path))
        _run(order, int(threads))
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes the run.", file=sys.stderr)
        return 130
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = "\n".join([f"{kind}{error}", *getattr(error, "__notes__", [])])
        if not expected:
            log.exception("Where it failed:")
        log.error("Error: %s", cause)
        # A full disk takes no log.
        print(f"Error: {cause}", file=sys.stderr)
        return 1
    return 0


def _log_to(path: Path) -> None:
    logging.basicConfig(
        filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    log.setLevel(logging.INFO)


def _run(order: dict[str, Any], threads: int) -> None:
    started, module = time.monotonic(), f"steps.{order['step']}"
    log.info("Started %s %s", order["step"], order["output"])
    task = Task(Path(order["folder"]), order["output"], threads)
    _check_code(module, order["code"], task)
    import_module(f"ensemble_lab.{module}").run(task, **order["arguments"])
    _check_code(module, order["code"], task)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    log.info(
        "Finished in %.1f s, with %.1f s of processor time and %.0f MB at most",
        time.monotonic() - started,
        time.process_time(),
        peak / (1e6 if sys.platform == "darwin" else 1e3),
    )


def _check_code(module: str, planned: str, task: Task) -> None:
    """Edited code's result must not stand under the old code's key."""
    read_code_anew()
    if code_digest(module) != planned:
        if task.output:
            task.destination.unlink(missing_ok=True)
        raise InputError("The package's code changed while this run was under way. Start it again.")


if __name__ == "__main__":
    sys.exit(main())
