# Every target sets up .venv by itself. Pass options in ARGS: make test ARGS="-k sqlite".
VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for name in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)

# The tests start hundreds of processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: servers demo test lint format docs stubs surface bench chaos

demo: $(VENV)/.installed
	$(BIN)/postroom demo $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n 3 --dist worksteal $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# mkdocstrings formats signatures with ruff, which it looks for on PATH.
docs: $(VENV)/.installed-docs
	$(BIN)/python docs/site/stage.py
	PATH="$(abspath $(BIN)):$$PATH" zensical build --clean --strict

stubs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.blocking.stubs

surface: $(VENV)/.installed-dev
	$(BIN)/python -m tests.api.surface

# The peers stay out of the environment that the tests use.
BENCH_VENV ?= .venv-bench
bench: $(BENCH_VENV)/.installed
	$(BENCH_VENV)/bin/python -m benchmarks $(ARGS)

$(BENCH_VENV)/.installed: pyproject.toml benchmarks/requirements*.txt | $(BIN)/pip
	$(BIN)/python -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet --disable-pip-version-check \
		--editable ".[postgres]" --requirement benchmarks/requirements.txt
	for peer in $$(grep -v '^#' benchmarks/requirements-optional.txt); do \
		$(BENCH_VENV)/bin/python -m pip install --quiet --disable-pip-version-check --only-binary :all: $$peer \
			|| echo "$$peer could not be installed from a wheel, and is left out."; done
	@touch $@

chaos: $(VENV)/.installed-dev
	$(BIN)/python -m chaos $(ARGS)

# The S3, Azure and RabbitMQ 4 servers of the tests. They need micromamba (or CONDA=conda) and npm.
CONDA ?= micromamba
servers: .servers/seaweedfs/bin/weed .servers/rabbitmq/bin/rabbitmq-server .servers/azurite/node_modules/.bin/azurite-blob

.servers/seaweedfs/bin/weed:
	$(CONDA) create --quiet --yes --prefix "$(CURDIR)/.servers/seaweedfs" --channel conda-forge "seaweedfs>=4.18"

.servers/rabbitmq/bin/rabbitmq-server:
	$(CONDA) create --quiet --yes --prefix "$(CURDIR)/.servers/rabbitmq" --channel conda-forge "rabbitmq-server>=4.2,<5"

.servers/azurite/node_modules/.bin/azurite-blob:
	npm install --prefix .servers/azurite --no-package-lock --no-audit --no-fund --ignore-scripts \
		--loglevel=error azurite@3.35.0

$(BIN)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or newer was not found; name it with PYTHON=/path/to/python))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[postgres]"
	@touch $@

# Most of these packages' modules are never imported, so Python compiles each on first use.
$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable ".[dev]"
	@touch $@ $(VENV)/.installed

$(VENV)/.installed-docs: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable ".[docs]"
	@touch $@
