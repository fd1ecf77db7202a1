# The benchmarks and their peers. The Makefile includes this file, and gives PYTHON, CONDA, BIN, INSTALLED and `fairseq`.

.PHONY: benchmark

benchmark: $(INSTALLED) fairseq .peers/eole/bin/eole .peers/mammoth/bin/mammoth_train
	$(BIN)/pip install --quiet faiss-cpu==1.16.1
	$(BIN)/python -m benchmarks $(MEASURES)

.peers/eole/bin/eole:
	$(PYTHON) -m venv .peers/eole
	.peers/eole/bin/pip install --quiet torch==2.13.0
	.peers/eole/bin/pip install --quiet eole==0.6.4 aiohttp subword-nmt

# MAMMOTH's pins have no wheels after Python 3.10, and its scikit-learn was built for numpy 1.
.peers/mammoth/bin/mammoth_train:
	@test -n "$(CONDA)" || { echo "MAMMOTH's environment needs micromamba, mamba or conda" >&2; exit 1; }
	$(CONDA) create --quiet --yes --prefix "$(CURDIR)/.peers/mammoth" --override-channels --channel conda-forge python=3.10 pip
	.peers/mammoth/bin/pip install --quiet mammoth-nlp==0.2.1 torch==2.13.0 "numpy<2"
