PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUN := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: demo test lint install

demo: install
	$(BIN)/elevator-env train office --method rollouts --minutes 2.8 --out $(RUN)
	$(BIN)/elevator-env evaluate office --policy $(RUN) --episodes 20

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: $(VENV)/installed

# The package does not pin torch. This is the release that the tests are run with.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[train,cluster,pettingzoo,dev]"
	touch $@
