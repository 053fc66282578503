# `make run PORT=8080 DATA=/srv/roadqa` and `make test ARGS="-k profile"` pass their options on.
PYTHON ?= $(shell command -v python3.11 || command -v python3)

PYTHON_PACKAGES := .venv/.installed
NODE_PACKAGES := frontend/node_modules/.package-lock.json
BUNDLES := static/dist/manifest.json
# Folders are listed too, so that removing a file also counts as a change.
FRONTEND_SOURCES := $(shell find frontend/src) $(wildcard frontend/*.js frontend/*.ts frontend/*.json)

.PHONY: run test lint setup
.DELETE_ON_ERROR:

run: setup
	@exec .venv/bin/roadqa serve $(if $(PORT),--port $(PORT)) $(if $(DATA),--data "$(DATA)")

# In their own order, the long tests start early and none is left to run alone at the end.
test: setup
	.venv/bin/python -m pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	npm --prefix frontend run --silent check

# Where Python is told to write no bytecode, every process would otherwise compile it all again.
setup: $(PYTHON_PACKAGES) $(BUNDLES)
	@.venv/bin/python -m compileall -q roadqa workers

$(PYTHON_PACKAGES): pyproject.toml requirements.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --disable-pip-version-check --editable '.[dev]'
	touch $@

$(NODE_PACKAGES): frontend/package-lock.json
	npm --prefix frontend ci --no-audit --no-fund

$(BUNDLES): $(NODE_PACKAGES) $(FRONTEND_SOURCES)
	npm --prefix frontend run --silent build
