# Paths stay relative, so that the checkout may lie in a folder whose name has spaces.
.DELETE_ON_ERROR:
.NOTPARALLEL:
.DEFAULT_GOAL := help
.PHONY: all test check env run figures quick verify guests site article study lab lint bench clean help FORCE

PYTHON ?= python3

# environment.yml names its environment gapcast; while that one is active, it is used instead of .venv.
ifeq ($(lastword $(subst /, ,$(CONDA_PREFIX))),gapcast)
PY := python
ENV := build/stamps/conda
else
PY := .venv/bin/python
ENV := .venv/installed
endif

# What the user typed reaches the programs through the environment, unexpanded, and never through a shell command.
override DATA := $(value DATA)
override OPTIONS := $(value OPTIONS)
override PARAMS := $(value PARAMS)
override NB := $(value NB)
override FORMAT := $(if $(filter command%,$(origin FORMAT)),$(value FORMAT))
# Some systems keep the machine's name in NAME, so only one given to make counts.
override RUN_NAME := $(if $(filter command%,$(origin NAME)),$(value NAME))
export DATA OPTIONS PARAMS NB FORMAT RUN_NAME
export GAPCAST_SCHEDULER := $(SCHEDULER)
ifdef WORKERS
export GAPCAST_WORKERS := $(WORKERS)
endif

# Notebook 07 tells the others what reverses their verdicts, so it runs first. The overview collects them all, last.
NUMBERED := $(sort $(basename $(notdir $(wildcard notebooks/[0-9][0-9]_*.py))))
CHAPTERS := $(filter 07_%,$(NUMBERED)) $(filter-out 00_% 07_%,$(NUMBERED))
NOTEBOOKS := $(CHAPTERS) your_series 00_overview
STAMPS := $(NOTEBOOKS:%=build/stamps/%)
BUILD := $(PY) -m gapcast.pipeline.build

all: $(STAMPS) build/stamps/readme article ## Rebuild every notebook, table and figure, and the article (WORKERS=n, SCHEDULER=tcp://host:port)

# A fresh clone's files have arbitrary times, so make goes by stamps. Each run adds its inputs and outputs in a .mk file.
$(STAMPS): build/stamps/%: notebooks/%.py $(ENV)
	@mkdir -p build/stamps && touch $@.started
	@$(BUILD) $* --into . --stamp $@
	@mv $@.started $@

$(filter $(addprefix build/stamps/,03_% 04_% 05_%),$(STAMPS)): $(filter build/stamps/07_%,$(STAMPS))
build/stamps/00_overview: $(CHAPTERS:%=build/stamps/%)
-include $(wildcard build/stamps/*.mk)

build/stamps/readme: build/stamps/00_overview
	@$(PY) -m gapcast.pipeline.readme
	@touch $@

env: $(ENV) ## Create .venv from the lock, or install the package into the active conda environment

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gapcast needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv .venv
	$(PY) -m pip install --quiet --requirement requirements.lock --editable .
	@touch $@

build/stamps/conda: pyproject.toml
	$(PY) -m pip install --quiet --no-deps --editable .
	@mkdir -p build/stamps && touch $@

test: $(ENV) ## Run the tests, with every notebook at a small size
	$(PY) -m pytest --quiet --numprocesses auto --dist worksteal

check: $(ENV) ## Run the tests that are not marked slow, in about a minute
	$(PY) -m pytest --quiet --numprocesses auto --dist worksteal -m "not slow"

lint: $(ENV) ## Check formatting, style and types
	$(PY) -m ruff format --check
	$(PY) -m ruff check
	$(PY) -m mypy

run: $(ENV) ## Run one notebook into build/run/, or build/run/x/: make run NB=05 PARAMS=file.yaml NAME=x
	@$(BUILD) "$$NB" --trials reuse --into build/run --name="$$RUN_NAME" $${PARAMS:+--parameters "$$PARAMS"}

# The notebooks between 07 and the overview are redrawn side by side. The committed files are replaced only
# once every notebook has been redrawn, so that one whose trials are out of date leaves them all alone.
REDRAW = $(BUILD) --trials replay --format="$$FORMAT" $(if $(FORMAT),--into "build/$$FORMAT",--whole --into build/redrawn)
figures: $(ENV) ## Redraw every table and figure from the committed runs; with FORMAT=pdf or svg, for a paper into build/
	@rm -rf build/redrawn && mkdir -p build/redrawn/data && cp -R data/results build/redrawn/data
	@echo $(filter 07_%,$(NOTEBOOKS)) | xargs -r -n 1 $(REDRAW)
	@echo $(filter-out 07_% 00_%,$(NOTEBOOKS)) | xargs -r -n 1 -P "$$($(PY) -m gapcast.workers)" $(REDRAW)
	@echo $(filter 00_%,$(NOTEBOOKS)) | xargs -r -n 1 $(REDRAW)
	@[ -n "$$FORMAT" ] || { cp -R build/redrawn/. . && $(PY) -m gapcast.pipeline.readme; }
	@rm -rf build/redrawn
	@[ -n "$$FORMAT" ] || $(PY) -m gapcast.pipeline.article

quick: $(ENV) ## Run every notebook at a small size into build/quick/
	@rm -rf build/quick
	@set -e; for name in $(NOTEBOOKS); do small=$$(find notebooks/quick -name "$${name%%_*}*.yaml"); \
		$(BUILD) $$name --whole --into build/quick $${small:+--parameters "$$small"}; done

verify: $(ENV) ## Recompute everything with no cache into build/verify/, and compare with the committed results
	@rm -rf build/verify
	@set -e; export GAPCAST_CACHE="$$PWD/build/verify/cache" NUMBA_CACHE_DIR="$$PWD/build/verify/compiled"; \
		for name in $(NOTEBOOKS); do $(BUILD) $$name --whole --into build/verify; done
	@$(PY) -m gapcast.pipeline.verify build/verify

# The guests need PyTorch, so they have an environment of their own, whatever PY is.
guests: build/guests/installed ## Score Chronos-2 and SAITS for the leaderboard, into data/guests/; needs the network
	build/guests/bin/python guests/score.py

build/guests/installed: guests/requirements.txt requirements.lock pyproject.toml
	$(PYTHON) -m venv build/guests
	build/guests/bin/python -m pip install --quiet --constraint requirements.lock \
		--requirement guests/requirements.txt --editable ".[notebooks]"
	@touch $@

site: $(ENV) ## Build the offline book at build/site/index.html
	@$(PY) -m gapcast.pipeline.book

article: $(ENV) ## Typeset article/article.pdf from the results
	@$(PY) -m gapcast.pipeline.article

study: $(ENV) ## Write a report on your own file into build/study/: make study DATA=file.csv OPTIONS="--column stage"
	@$(PY) -m gapcast.tool.report

lab: $(ENV) ## Open the notebooks in JupyterLab
	$(PY) -m jupyterlab

bench: $(ENV) ## Measure speed, as ratios
	$(PY) benchmarks/run.py

clean: ## Remove build/ and the tools' caches; committed results and .venv stay
	rm -rf build .mypy_cache .pytest_cache .ruff_cache

help: ## List the targets
	@awk -F':.*## ' '/^[a-z]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' Makefile
