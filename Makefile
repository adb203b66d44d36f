# Each target installs what it needs first. `make run ARGS="--level expert"` passes options.
BIN := .venv/bin

.PHONY: run setup test lint gpu-kit gpu-check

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

# These two install nothing. See docs/testing.md.
KIT ?= build/gpu-kit
REPORT ?= build/gpu-report

gpu-kit:
	@$(or $(PYTHON),$(wildcard $(BIN)/python),python3) -m scripts.gpu_kit "$(KIT)" $(ARGS)

# It takes the first Python that has CuPy.
gpu-check:
	@for python in $(PYTHON) $(BIN)/python python3 python; do \
		if $$python -c 'import cupy' 2> /dev/null; then \
			exec $$python -m benchmarks.gpu_check "$(REPORT)" --kit "$(KIT)" $(ARGS); \
		fi; \
	done; echo "No Python here has CuPy. Run make setup, or give PYTHON=/path/to/one" >&2; exit 1
