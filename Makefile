PYTHON ?= python3
CONDA ?= $(shell command -v micromamba mamba conda | head -n 1)
BIN := .venv/bin
INSTALLED := .venv/installed
# cu126, cu129, cu130 or cpu. Left out, it is the last one named, or else what this machine's card needs.
TORCH_BUILD ?= $(patsubst .venv/torch-%,%,$(wildcard .venv/torch-*))
TORCH_REQUIREMENT = $(PYTHON) -I workflow_scripts/interlingua/machine/builds.py \
	$(shell grep -o 'torch==.*' envs/interlingua.yaml) $(TORCH_BUILD)
PACKAGES = $(BIN)/pip list --format=freeze
# Two builds' CUDA libraries overwrite each other's files, so the earlier build goes first.
REMOVE_TORCH = $(PACKAGES) | grep -E '^(torch=|triton=|nvidia-|cuda-)' | xargs -r $(BIN)/pip uninstall --quiet --yes

.PHONY: demo install docs test lint test-slurm test-fairseq fairseq

# The demo needs no GPU, even in a SLURM job. It still takes one that is there.
demo: $(INSTALLED)
	@$(BIN)/interlingua run --preset demo --set-resources train:gpu=0 train_online:gpu=0

install: $(INSTALLED)

docs: $(INSTALLED)
	$(BIN)/interlingua keys > docs/keys.md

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

$(INSTALLED): envs/interlingua.yaml pyproject.toml $(TORCH_BUILD:%=.venv/torch-%)
	mkdir -p .venv
	$(TORCH_REQUIREMENT) > .venv/torch.txt
	$(PYTHON) -m venv .venv
	[ ! -s .venv/torch.txt ] || $(PACKAGES) | grep -qxFf .venv/torch.txt \
		|| { $(REMOVE_TORCH) && $(BIN)/pip install --quiet --requirement .venv/torch.txt; }
	sed -n 's/^ *- \(.*==.*\)/\1/p' envs/interlingua.yaml > .venv/requirements.txt
	$(BIN)/pip install --quiet --requirement .venv/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@echo "Compiling UMAP's kernels; this takes a minute or two, once"
	$(BIN)/python -c 'from interlingua.evaluations.umap.measure import compile_kernels; compile_kernels()'
	touch $@

$(TORCH_BUILD:%=.venv/torch-%):
	$(TORCH_REQUIREMENT) > /dev/null
	mkdir -p .venv && rm -f .venv/torch-* && touch $@

.peers/fairseq/bin/python:
	@test -n "$(CONDA)" || { echo "fairseq's environment needs micromamba, mamba or conda" >&2; exit 1; }
	$(CONDA) env create --quiet --yes --prefix "$(CURDIR)/.peers/fairseq" --file envs/fairseq.yaml

-include benchmarks/peers.mk
