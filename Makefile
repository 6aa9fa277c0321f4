# docs/install.md says what each system needs.
# `make run CORES=8 ARGS="--config preset=paper"` passes options on.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4
INSTALL = $(BIN)/python -m pip install --quiet --no-compile --constraint envs/requirements.txt
# A missing wheel should stop pip, not start a long build. connection_pool is pure Python.
WHEELS_ONLY := --only-binary :all: --no-binary connection_pool
# Python compiles what it imports, unless it is told not to keep the result.
COMPILE = [ -z "$$PYTHONDONTWRITEBYTECODE" ] || $(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true

.PHONY: run test test-slow test-floors lint benchmark

run: .venv/runnable
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

test: .venv/installed
	$(PYTEST) --dist worksteal $(ARGS)

test-slow: .venv/installed
	$(PYTEST) --dist loadgroup tests/install tests/faults $(ARGS)

# These compile the kernels anew for other processors, which `make test` has done already.
OTHER_PROCESSORS := without_avx512 or same_elsewhere or without_vector_extensions
# These are slow, and mostly call the libraries as other tests do.
REPEATING := tests/workflow tests/run tests/docs/test_recipes.py \
	tests/models/trees/test_splitting.py tests/report/test_paging.py

test-floors: BIN := .venv-floors/bin
# Compiling only what is imported is quicker than compiling every library.
test-floors: export PYTHONDONTWRITEBYTECODE :=
test-floors: .venv-floors/installed
	$(PYTEST) --dist worksteal $(addprefix --ignore ,$(REPEATING)) \
		-k "not ($(OTHER_PROCESSORS) or another_process)" $(ARGS)
	$(BIN)/pytest tests/workflow/test_run.py tests/workflow/test_command.py \
		-k "stored_predictions or draws_its_figures or test_command.py"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmark: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[benchmark]"
	$(BIN)/python -m benchmarks $(ARGS)

# Says what is missing before pip can fail obscurely. Older Pythons must be able to parse it.
define SYSTEM_CHECK
import os, platform, subprocess, sys, sysconfig

def stop(*lines):
    sys.exit("\n".join(lines + ("See docs/install.md.",)))

python = tuple(map(int, platform.python_version().split(".")[:2]))
this = "This is Python " + platform.python_version() + "."
another = "name another Python: make run PYTHON=python3.13"
intel_mac = (platform.system(), platform.machine()) == ("Darwin", "x86_64")
libc, release = platform.libc_ver()
glibc = tuple(map(int, release.split(".")[:2])) if libc == "glibc" else ()
if platform.system() == "Linux" and glibc < (2, 28):
    stop("On Linux the libraries need glibc 2.28 or later. This system has " + (libc + " " + release if libc else "no glibc") + ".")
if python < (3, 11):
    stop(this + " Python 3.11 or later is needed.", "Please " + another)
if intel_mac and python >= (3, 14):
    stop(this + " On an Intel Mac, numba needs Python 3.11 to 3.13.", "Please " + another)
if python >= (3, 14):
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC")
    trial = compiler + ' -fsyntax-only -I "$$0" -x c - 2>/dev/null'
    if subprocess.run(["sh", "-c", trial, sysconfig.get_path("include")], input=b"#include <Python.h>\n").returncode:
        stop(this + " From 3.14 on, Snakemake's dependency immutables needs a C compiler and Python's headers.",
             "Install them (on Debian or Ubuntu: apt install gcc libc6-dev python3-dev),", "or " + another)
if intel_mac or python >= (3, 15):
    others = "numba, llvmlite and numpy" if intel_mac else "numpy, scipy and contourpy"
    print("Note: this system gets other versions of " + others + " than the published figures")
    print("were made with, so digits may differ. See docs/install.md.")
endef

.venv/runnable: export SYSTEM_CHECK := $(SYSTEM_CHECK)
.venv/runnable: pyproject.toml envs/requirements.txt
	@$(PYTHON) -c "$$SYSTEM_CHECK"
	$(PYTHON) -m venv .venv
	@# Apart from the rest, because it is built from source on Python 3.14 and later.
	$(INSTALL) immutables
	$(INSTALL) $(WHEELS_ONLY) --editable ".[cluster]" || \
		{ echo "If pip finds no version that fits, docs/install.md lists the systems that work."; exit 1; }
	@$(COMPILE)
	touch $@

.venv/installed: .venv/runnable
	$(INSTALL) $(WHEELS_ONLY) --editable ".[cluster,dev]"
	@$(COMPILE)
	touch $@

# The last release of each series that pyproject.toml names as a floor.
.venv-floors/installed: pyproject.toml
	$(PYTHON) -m venv .venv-floors
	sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2.*/p' pyproject.toml >.venv-floors/floors.txt
	.venv-floors/bin/python -m pip install --quiet --no-compile --constraint .venv-floors/floors.txt \
		--editable . hypothesis openpyxl pytest pytest-xdist
	touch $@
