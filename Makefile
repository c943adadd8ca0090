# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
# One worker more than two cores, since tests also wait. Each compiles the tests unless it may keep
# the bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 3 --dist worksteal

.PHONY: help crawl demo test test-integration lint check docs bench

help:
	@echo "make crawl SEEDS=FILE [OUT=DIR] [ARGS='-s NAME=VALUE']   crawl a list of sites"
	@echo "make demo    fill a collection with generated blogs; needs no internet once set up"
	@echo "make test    run the tests that need no other program"
	@echo "make test-integration   those that need a blog engine, pywb, Weka, Redis, Scrapyd or Chromium"
	@echo "make lint    ruff and mypy"
	@echo "make check   lint, test and test-integration"
	@echo "make docs    write docs/features.md"
	@echo "make bench   the crawl against its baselines; about 40 minutes"

crawl: .venv/.installed
	@test -n "$(SEEDS)" || { echo "Name the seeds: make crawl SEEDS=seeds/english.txt" >&2; exit 2; }
	$(BIN)/scrapy crawl blogs -a "seeds=$(SEEDS)" $(if $(OUT),-a "out=$(OUT)") $(ARGS)

demo: .venv/.installed
	@$(BIN)/python -m blogquality.demo

test: .venv/.installed-dev
	$(PYTEST) -m "not integration" $(ARGS)

test-integration: .venv/.installed-dev
	$(PYTEST) -m integration $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy

check: lint test test-integration

docs: .venv/.installed
	PYTHONUTF8=1 $(BIN)/python -m blogquality.features.reference > docs/features.md

bench: .venv/.installed-dev
	$(BIN)/python benchmarks/crawl.py $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "blogquality needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	@touch $@
