# Our quickest recipe for `small`; lay it over that one:
#   snakemake --cores all --configfile configs/small.yaml configs/fast.yaml
experiment: small-fast
training: {optimizer: muon, learning_rate: 0.012, adam_betas: [0.85, 0.95], warmup_updates: 30, decay_until: 750}
stopping: {max_updates: 750}
