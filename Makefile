PYTHON ?= $(shell cat .python-version)
BIN := .venv/bin
UV := .uv/bin/uv

.PHONY: start frameworks demo slides rehearse test test-live lint site wheel pins

# JupyterLab's terminal must find `course`. Naming the shell keeps it from being a login shell, which resets PATH.
start: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks/00_start_here.ipynb --ServerApp.root_dir=. --allow-root \
		--ContentsManager.allow_hidden=True --ServerApp.terminado_settings="shell_command=$${SHELL:-sh}" $(ARGS)

# The optional extra of lesson 17.
frameworks: .venv/installed
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements-frameworks.txt

demo: .venv/installed
	@$(BIN)/course demo

slides: .venv/installed
	@$(BIN)/course slides

rehearse: .venv/installed
	@$(BIN)/course rehearse

test: .venv/installed
	$(BIN)/course build --check
	COURSE_MODEL=replay $(BIN)/pytest -n 2 --dist loadfile tests solutions --nbval --nbval-current-env --nbval-cell-timeout 120

# The runs of whole lessons share the cores. The rest time something, or need the embedded model, and go one by one.
LESSON_RUNS := tests/live/test_reruns.py tests/live/test_lessons_on_providers.py
test-live: .venv/installed
	$(BIN)/pytest -n 2 $(LESSON_RUNS)
	$(BIN)/pytest tests/live $(addprefix --ignore ,$(LESSON_RUNS))

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: website/.venv/installed
	@website/$(BIN)/python website/build.py

wheel: | $(UV)
	$(UV) build --wheel

pins: COMPILE = $(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.13 --no-header --no-annotate pyproject.toml
pins: .venv/installed
	$(COMPILE) --extra notebooks --extra dev -o requirements.txt
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.13 --no-header --no-annotate website/requirements.in -o website/requirements.txt
	$(COMPILE) --extra frameworks --constraint requirements.txt -o requirements-frameworks.txt

# uv finds or fetches the right Python, and installs the same pins as pip, several times faster.
$(UV):
	python3 -m venv .uv
	.uv/bin/python -m pip install --quiet --constraint requirements.txt uv

.venv/installed: requirements.txt pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --clear --seed --python $(PYTHON) .venv
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	@touch $@

# The website has an environment of its own: it needs none of the course's packages, and Sphinx needs an older docutils.
website/.venv/installed: website/requirements.txt .python-version | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) website/.venv
	$(UV) pip install --quiet --python website/$(BIN)/python -r website/requirements.txt
	@touch $@
