# Needs only Python 3.11 or later. `make run CORES=8 ARGS="--config preset=paper"` passes options on.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
PYTEST = OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: run test test-slow test-floors lint benchmark

run: .venv/installed
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

test: .venv/installed
	$(PYTEST) --dist worksteal $(ARGS)

test-slow: .venv/installed
	$(PYTEST) --dist loadgroup tests/install tests/faults $(ARGS)

# These compile the kernels anew for other processors, which `make test` has done already.
OTHER_PROCESSORS := without_avx512 or same_elsewhere or without_vector_extensions
# These are slow, and mostly call the libraries as other tests do.
REPEATING := tests/workflow tests/trees/test_splitting.py tests/report/test_paging.py

test-floors: BIN := .venv-floors/bin
# Compiling only what is imported is quicker than compiling every library.
test-floors: export PYTHONDONTWRITEBYTECODE :=
test-floors: .venv-floors/installed
	$(PYTEST) --dist worksteal $(addprefix --ignore ,$(REPEATING)) \
		-k "not ($(OTHER_PROCESSORS) or another_process)" $(ARGS)
	$(BIN)/pytest tests/workflow/test_run.py -k "stored_predictions or draws_its_figures"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmark: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[benchmark]"
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint envs/requirements.txt --editable ".[cluster,dev]"
	@# Python compiles what it imports, unless it is told not to keep the result.
	@[ -z "$$PYTHONDONTWRITEBYTECODE" ] || $(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true
	touch $@

# The last release of each series that pyproject.toml names as a floor.
.venv-floors/installed: pyproject.toml
	$(PYTHON) -m venv .venv-floors
	sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2.*/p' pyproject.toml >.venv-floors/floors.txt
	.venv-floors/bin/python -m pip install --quiet --no-compile --constraint .venv-floors/floors.txt \
		--editable . hypothesis openpyxl pytest pytest-xdist
	touch $@
