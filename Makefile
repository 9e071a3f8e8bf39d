PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOCK ?= requirements/serve.txt
WHEELS ?= wheels
UV ?= uv
COMPILE := $(UV) pip compile pyproject.toml -q --universal --python-version 3.11 --no-header --no-annotate

# The install compiles nothing, so each module is compiled when first used, and only then.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install-light install install-gpu wheels lock test lint

run: install-light ## Serve on http://127.0.0.1:8000
	$(BIN)/cxrdraft serve

install-light: $(VENV)/serving ## Enough to serve on a CPU: no torch, and no model hub

install: $(VENV)/installed ## The whole stack, and the tools to test it

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/serving: pyproject.toml requirements/serve.txt | $(BIN)/pip
	$(BIN)/pip install --no-compile --no-deps -r requirements/serve.txt -e .
	$(BIN)/python -c 'import cxrdraft.service.app'
	touch $@

$(VENV)/installed: pyproject.toml requirements/all.txt | $(BIN)/pip
	$(BIN)/pip install --no-compile -c requirements/all.txt -e '.[dev]'
	$(BIN)/python -c 'import cxrdraft.service.app'
	touch $@ $(VENV)/serving

# faiss-cpu and faiss-gpu write the same files, so the one must be gone before the other comes.
install-gpu: install
	$(BIN)/pip install --no-compile -e '.[gpu]'
	$(BIN)/pip uninstall -y faiss-cpu faiss-gpu
	$(BIN)/pip install --no-deps faiss-gpu

wheels: | $(BIN)/pip ## Fill an empty folder, to install from with no network
	$(BIN)/pip wheel --no-deps --wheel-dir $(WHEELS) -r $(LOCK) .

lock: ## After a change to pyproject.toml. Versions that still fit are kept
	$(COMPILE) --extra dev -o requirements/all.txt
	$(COMPILE) --extra postgres -c requirements/all.txt --excludes requirements/lab-only.txt \
		-o requirements/serve.txt
	grep '^torchxrayvision==' requirements/all.txt >> requirements/serve.txt

node_modules: package-lock.json ## Only to check the page, which is served as it is written
	npm ci --no-audit --no-fund
	touch $@

test: install
	if command -v npm; then npm test; else echo "Skipped the page's unit tests: they need Node.js 20"; fi
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint
