PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: install demo test lint

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/textmosaic preview sample_data/qa_squad.json --task qa --method mosaic --rows 1
	$(BIN)/textmosaic augment sample_data/qa_squad.json --task qa --method mosaic --epochs 10 -o demo-out/ --overwrite
	$(BIN)/textmosaic validate demo-out/

test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
