PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test soak lint format reference pictures constraints bench bundle

demo: $(VENV)/runtime.installed
	$(BIN)/counterhand demo

test: $(VENV)/dev.installed
	$(BIN)/python -m pytest --numprocesses 3 --dist worksteal

# The same tests with the long kill and fuzz rounds, and then as on a machine with nothing else installed.
soak:
	SOAK=true $(MAKE) test
	scripts/check_bare_machine.sh

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python scripts/tool_reference.py --check

format: $(VENV)/dev.installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# docs/benchmarks.md says where to get HOME_DEPOT. OPTIONS may be, for one, --only orders.
bench: $(VENV)/runtime.installed
	$(BIN)/python -m benchmarks "$(or $(HOME_DEPOT),$(error Run: make bench HOME_DEPOT=path/to/train.csv.zip))" $(OPTIONS)

# Writes dist/counterhand-VERSION.mcpb, for Claude Desktop.
bundle: $(VENV)/dev.installed
	$(BIN)/python scripts/make_bundle.py

# Rewrites docs/tools.md, docs/figures.md and tests/schemas/ from the live servers.
reference: $(VENV)/dev.installed
	$(BIN)/python scripts/tool_reference.py

# Takes the guide's pictures anew. It needs chromium-headless-shell.
pictures: $(VENV)/dev.installed
	$(BIN)/python scripts/guide_pictures.py

# Pins the newest versions that pyproject.toml allows. Run it with the oldest supported Python, 3.11.0.
constraints:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Counterhand needs Python 3.11 or newer. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/runtime.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/dev.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/runtime.installed
