PYTHON ?= python3
UV := $(shell command -v uv || echo .tools/bin/uv)

.PHONY: install develop demo test lint

install: $(UV)
	$(UV) sync --locked --inexact --quiet --no-dev $(EXTRAS)

develop: $(UV)
	$(UV) sync --locked --inexact --quiet $(EXTRAS)

demo: install
	.venv/bin/tieout demo

test: develop
	.venv/bin/pytest -q -m "not slow"

lint: develop
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
