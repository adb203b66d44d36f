# Each target installs what it needs first. `make run ARGS="--level expert"` passes options.
BIN := .venv/bin

.PHONY: run setup test lint gpu-check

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
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

# This one installs nothing: it takes the first Python that has CuPy. See docs/testing.md.
REPORT ?= build/gpu-report
gpu-check:
	@for python in $(PYTHON) $(BIN)/python python3 python; do \
		if $$python -c 'import cupy' 2> /dev/null; then \
			exec $$python -m benchmarks.gpu_check "$(REPORT)" $(ARGS); \
		fi; \
	done; echo "No Python here has CuPy. Run make setup, or give PYTHON=/path/to/one" >&2; exit 1
