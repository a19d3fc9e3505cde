PYTHON ?= python3
VENV ?= .venv
WORKERS ?= 2
BIN := $(VENV)/bin

.PHONY: demo test lint check-wheel

## Install into .venv, without torch, and print an example's timeline.
demo: $(VENV)/.installed
	@$(BIN)/whenabouts timeline examples/news.txt --date 2024-03-11

## Install the development tools too, then lint, and test in WORKERS processes of one thread each.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n $(WORKERS) --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

## Build the wheel, and run it in a clean environment without torch.
check-wheel:
	PYTHON=$(PYTHON) scripts/check-wheel

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	scripts/install-parser $(BIN)/python
	@touch $@ $(VENV)/.installed
