PYTHON ?= python3
RECORDINGS ?= ../shared

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet
TORCH := $(shell grep '^torch==' constraints.txt)+cpu

# The tests start hundreds of processes, which would each compile our source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test install lint docs evaluate bench

demo: .venv/.demo
	$(BIN)/saidwhy demo

# Many tests wait on other processes, so two cores keep four workers busy. The slow folders sort first.
test: .venv/.dev
	RECORDINGS=$(RECORDINGS) OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 4 --dist loadgroup --no-loadscope-reorder

install: .venv/.demo

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/.dev
	$(BIN)/python -m docs.reference
	$(BIN)/python -m grafana.source
	PYTHONPATH=tests $(BIN)/python -m contract.promise

evaluate: .venv/.dev
	$(BIN)/python -m benchmarks.evaluate $(RECORDINGS) $(if $(READER),--reader $(READER))

bench: .venv/.dev
	$(BIN)/python -m benchmarks.overhead $(if $(UPDATE),--update docs/performance.md)

.venv/.demo .venv/.dev: .venv/.%: pyproject.toml .venv/.torch
	@echo "Installing saidwhy[$*] into .venv; the first time takes a few minutes."
	$(INSTALL) -c constraints.txt -e ".[$*]"
	@touch $@

# On Linux the usual torch brings gigabytes of CUDA. The CPU build comes from
# pip's own index if that offers it, and otherwise from PyTorch's.
.venv/.torch: constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "saidwhy needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
ifeq ($(shell uname), Linux)
	$(INSTALL) --no-deps $(TORCH) 2>/dev/null || $(INSTALL) --no-deps --index-url https://download.pytorch.org/whl/cpu $(TORCH)
endif
	@touch $@
