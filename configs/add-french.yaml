# Over small.yaml, after without-french.yaml: French from en-fr alone, everything else frozen.
experiment: small-add-french
base_model: results/small-without-french/models/baseline/seed1
directions: [en-fr, fr-en]
variants: [baseline]
evaluations: [bleu]
training:
  batches_per_pair: 3 # as much French in an update as three pairs give the joint model
  self_training: 1 # the frozen model translates the English side into German and Spanish
  self_training_after: 0
  # Muon with a linear decay, over small's 1,000 updates.
  optimizer: muon
  learning_rate: 0.012
  adam_betas: [0.85, 0.95]
  warmup_updates: 30
  decay_until: 1000
