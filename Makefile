# Each target installs what it needs first. `make run ARGS="--level expert"` passes options.
BIN := .venv/bin

.PHONY: run setup test lint

run:
	@sh scripts/setup.sh play
	@$(BIN)/gpucomb $(ARGS)

setup:
	@sh scripts/setup.sh test

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)
