# Working from a checkout. Each target first makes the environment that it needs.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: help install demo test test-slurm lint bench
help:
	@echo "make install     make the environment in .venv; the tools are then in bin/"
	@echo "make demo        train, tune, translate and score on data/sample"
	@echo "make test        run the tests"
	@echo "make test-slurm  run recipes on a one-node Slurm, which it starts and stops"
	@echo "make lint        run ruff, mypy and import-linter"
	@echo "make bench       measure against the peers; ONLY='align decode' picks benchmarks"

install: .venv/installed

demo: .venv/installed
	bin/iwsltmt recipe baseline DATA=data/sample SRC=it TGT=en WORK=work/demo -j 2
	echo 'Dove si trova la stazione?' | bin/iwsltmt translate --system work/demo/system
	@echo "The sample is model-written and formulaic, so its score says nothing about quality."

test: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile --max-worker-restart 0

test-slurm: .venv/installed-dev
	tests/with-slurm $(BIN)/python -m pytest tests/system/on_slurm.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

.venv/installed: setup.cfg
	@sh bin/check-tools "$(PYTHON)" "$(CXX)"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q iwsltmt
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
