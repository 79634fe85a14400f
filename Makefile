# `make demo` and `make test` set up everything that they need, in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: demo test gold messages lint bench clean

demo: $(READY)
	$(BIN)/caduceus-report build --demo -o out

test: $(READY)
	$(BIN)/pytest -n auto $(ARGS)

gold: $(READY)
	CADUCEUS_TEST_ACCEPT=1 $(BIN)/pytest tests/gold

messages: $(READY)
	$(BIN)/python -m tests.language.messages

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

clean:
	rm -rf .venv .venv-* .tools build dist out

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
