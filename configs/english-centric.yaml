# Over small.yaml: only the directions with English are trained, and the other six are zero-shot.
experiment: small-centric
description: Small models trained on Tatoeba with English alone, and tested in every direction.
directions: [en-de, de-en, en-es, es-en, en-fr, fr-en]
variants: [baseline, interlingual]
evaluations: [bleu, retrieval]
# Muon with a linear decay, and as many batches in an update as small's six pairs give.
training:
  batches_per_pair: 2
  optimizer: muon
  learning_rate: 0.012
  adam_betas: [0.85, 0.95]
  warmup_updates: 30
  decay_until: 750
stopping: {max_updates: 750}
definitions:
  interlingual: # it may take twice the baseline's time
    training: {decay_until: 900, self_training_after: 500}
    stopping: {max_updates: 900}
