# For `engine: fairseq`; `make fairseq` builds it. conda picks a CUDA build of PyTorch on a machine
# with a GPU. On a login node without one, set CONDA_OVERRIDE_CUDA to the cluster's CUDA version.
channels: [conda-forge]
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10
