# The benchmarks and their peers. The Makefile includes this file, and gives PYTHON, BIN, INSTALLED and `fairseq`.

# eole and MAMMOTH get the release of torch that we use, so that no side has better kernels.
PEER_TORCH := $(shell grep -o -m 1 '\btorch==[0-9.]*' envs/interlingua.yaml)

.PHONY: benchmark

benchmark: $(INSTALLED) fairseq .peers/eole/bin/eole .peers/mammoth/bin/mammoth_train
	$(BIN)/pip install --quiet faiss-cpu==1.16.1
	$(BIN)/python -m benchmarks $(MEASURES)

.peers/eole/bin/eole:
	$(PYTHON) -m venv .peers/eole
	.peers/eole/bin/pip install --quiet $(PEER_TORCH)
	.peers/eole/bin/pip install --quiet eole==0.6.4 aiohttp subword-nmt

# MAMMOTH's pin of sentencepiece has no wheel after Python 3.10. Training on subword ids needs only these of its pins.
.peers/mammoth/bin/mammoth_train:
	$(PYTHON) -m venv .peers/mammoth
	.peers/mammoth/bin/pip install --quiet $(PEER_TORCH)
	.peers/mammoth/bin/pip install --quiet configargparse einops==0.8.0 numpy packaging pyyaml tqdm==4.66.2 x-transformers==1.32.14
	.peers/mammoth/bin/pip install --quiet --no-deps mammoth-nlp==0.2.1
