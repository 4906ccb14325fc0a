# Each target sets up the environments that it needs.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run quick test lint conformance pyodide bench gallery fuzz codemirror

run: .venv/.app
	$(BIN)/batchscope

quick: .venv/.tools
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" --ignore tests/browser --ignore tests/ui

test: .venv/.tools
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.tools node_modules/.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings

conformance: .venv/.app .venv-tf/.ready .venv-torch/.ready
	$(BIN)/python -m checks.conformance

pyodide: .venv/.tools
	$(BIN)/python -m checks.pyodide

bench: .venv/.tools .venv-tf/.ready .venv-torch/.ready
	$(BIN)/python -m checks.bench --tensorflow .venv-tf/bin/python

fuzz: .venv/.tools
	$(BIN)/python -m checks.fuzz

gallery: .venv/.tools
	$(BIN)/python -m checks.gallery $(if $(CI),--check)

codemirror: node_modules/.ready
	node assets/codemirror/build.js

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: .venv/.app requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

node_modules/.ready: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

# A program can print TensorFlow's version, so it is exactly the simulated one.
# Arrays are printed by NumPy, so both sides get the same version of it.
.venv-tf/.ready: .venv/.app
	$(PYTHON) -m venv .venv-tf
	.venv-tf/bin/pip install --quiet 'tensorflow-cpu==2.22.0' "$$($(BIN)/pip freeze | grep '^numpy==')"
	touch $@

.venv-torch/.ready: .venv/.app
	$(PYTHON) -m venv .venv-torch
	.venv-torch/bin/pip install --quiet 'torch==2.13.0' "$$($(BIN)/pip freeze | grep '^numpy==')"
	touch $@
