# The environment of every rule under `--sdm conda`.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
