# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

# Two workers with one BLAS thread each; `make test WORKERS=0 THREADS=2` tries the other way.
WORKERS ?= 2
THREADS ?= 1
BLAS := OMP_NUM_THREADS=$(THREADS) OPENBLAS_NUM_THREADS=$(THREADS)
# Set it empty to install the newest versions that pyproject.toml allows.
CONSTRAINTS ?= -c constraints.txt

.PHONY: book test run lab lint site-test install-test mutations bench models clean
.PRECIOUS: .venv/.has-%

book: .venv/.has-book  ## Build the site in _build/html from the stored outputs
	rm -rf _build
	$(BIN)/jupyter-book build . --warningiserror --keep-going --quiet
	$(BIN)/python -m tools.chapters

test: .venv/.has-test .venv/.has-gan  ## Unit tests, doctests, and every notebook under nbval
	$(BLAS) $(BIN)/python -m pytest -n $(WORKERS) $(ARGS)

run: .venv/.has-test .venv/.has-gan  ## Store fresh outputs: all notebooks, or NB=path
	$(BIN)/python -m tools.run $(NB)

lab: .venv/.has-lab .venv/.has-gan  ## Open the chapters in JupyterLab
	$(BIN)/jupyter lab book $(ARGS)

lint: .venv/.has-lint .venv/.has-test .venv/.has-book .venv/.has-gan  ## ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

site-test: book .venv/.has-site-test .venv/.has-test .venv/.has-lab  ## Browser tests; needs Chromium
	$(BLAS) $(BIN)/python -m pytest -n $(WORKERS) --dist load tests/site $(ARGS)

install-test: .venv/.has-test  ## Install the package afresh and use it outside the checkout
	$(BIN)/python -m pytest tests/install $(ARGS)

mutations: .venv/.has-test .venv/.has-gan  ## Break each main formula; the notebooks must fail
	$(BLAS) $(BIN)/python -m tools.mutations $(ARGS)

bench: .venv/.has-bench  ## Measure speed and rewrite the appendix page
	$(BIN)/python -m benchmarks $(ARGS)

models: .venv/.has-gan  ## Retrain the GAN and the CNN
	$(BIN)/python -m rmt_utils.gan $(ARGS)

clean:  ## Remove the built site and the environment
	rm -rf _build .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(CONSTRAINTS) --editable ".[$*]"
	touch $@
