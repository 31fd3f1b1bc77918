# Each target sets up what it needs, from Python 3.11 or later alone.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: serve test lint test-bounds bench openapi gallery pins

serve: $(VENV)/.serve
	$(BIN)/kddgen serve $(ARGS)

test: $(VENV)/.dev
	$(BIN)/kddgen warm
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# numba checks no bounds unless told to.
test-bounds: $(VENV)/.dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses 2 --dist loadfile tests/core tests/test_corpus.py -k "not surroundings"

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/run.py $(if $(IBM),--ibm $(IBM))
	$(INSTALL) pyfim
	for topic in first_run service clusters planting keys check scores basket_twin table_twin; do \
		$(BIN)/python benchmarks/$$topic.py || exit; done
	$(BIN)/python benchmarks/sequences.py $(if $(IBM),--ibm $(IBM))

openapi: $(VENV)/.dev
	$(BIN)/python -m kddgen_service.http.app > openapi/openapi.json

gallery: $(VENV)/.dev
	$(BIN)/python docs/draw_gallery.py

pins: $(VENV)/.dev
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra dev \
		--no-annotate --custom-compile-command "make pins" --output-file constraints.txt pyproject.toml

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serve: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[parquet]"
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ $(VENV)/.serve
