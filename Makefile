PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/server
	$(BIN)/artglance demo

test: lint .venv/axe
	$(BIN)/pytest -n 3 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# Each stamp stands for the extra of its name being installed.
.venv/server .venv/dev: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

# The pages' accessibility checker. Without npm, those tests skip.
.venv/axe: | $(BIN)/python
	if command -v npm >/dev/null; then npm install --silent --prefix .venv axe-core && touch $@; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv
