PYTHON ?= python3
CONDA ?= $(shell command -v micromamba mamba conda | head -n 1)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint test-slurm test-fairseq fairseq benchmark

demo: $(INSTALLED)
	$(BIN)/snakemake --cores all --scheduler greedy --quiet rules --configfile configs/demo.yaml
	@echo "Open results/demo/report.html"

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint
	$(BIN)/mypy

test-slurm: $(INSTALLED)
	$(BIN)/pytest -m slurm

test-fairseq: $(INSTALLED) fairseq
	$(BIN)/pytest -m fairseq

fairseq: .peers/fairseq/bin/python

benchmark: $(INSTALLED) fairseq .peers/eole/bin/eole
	$(BIN)/python -m benchmarks $(MEASURES)

$(INSTALLED): envs/interlingua.yaml pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	sed -n 's/^ *- \(.*==.*\)/\1/p' envs/interlingua.yaml > .venv/requirements.txt
	$(BIN)/pip install --quiet --requirement .venv/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@echo "Compiling UMAP's kernels; this takes a minute or two, once"
	$(BIN)/python -c 'from interlingua.evaluations.umap.measure import compile_kernels; compile_kernels()'
	touch $@

.peers/fairseq/bin/python:
	@test -n "$(CONDA)" || { echo "fairseq's environment needs micromamba, mamba or conda" >&2; exit 1; }
	$(CONDA) env create --quiet --yes --prefix "$(CURDIR)/.peers/fairseq" --file envs/fairseq.yaml

.peers/eole/bin/eole:
	$(PYTHON) -m venv .peers/eole
	.peers/eole/bin/pip install --quiet torch==2.13.0
	.peers/eole/bin/pip install --quiet eole==0.6.4 aiohttp subword-nmt
