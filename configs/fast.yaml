# Our quickest recipe, which `interlingua init` writes too. To lay it over `small`:
#   snakemake --cores all --configfile configs/small.yaml configs/fast.yaml
# Nothing in it depends on the length: raise max_updates later, and training goes on from its state.
experiment: small-fast
training: {optimizer: muon, learning_rate: 0.02, adam_betas: [0.85, 0.95], warmup_updates: 30, running_average: 0.1}
stopping: {max_updates: 750}
