# Needs only Python 3.11 or later. `make run CORES=8 ARGS="--config preset=paper"` passes options on.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[cluster,dev]"
	touch $@
