# Run it from this folder with `interlingua run --configfile` and this file's name.
# It is laid over the thesis's config.yaml. `interlingua keys` explains every key.
experiment: $experiment # results go to results/<experiment>

languages: $languages
corpora: # two line-aligned files, or one with both languages
$corpora
pivot: $pivot # a pair without a corpus is joined on this language, if that gives enough to train on

# Held out from the corpora; with `pairs: all`, for each pair on its own.
# For sets of your own, give `files: "dev.{lang}"` in place of `held_out` and `pairs`.
valid: {name: held_out, files: null, held_out: $held_out, pairs: $pairs}
tests:
  - {name: held_out, held_out: $held_out, pairs: $pairs}
example_line: 1 # the test sentence that the report shows

vocabulary: 8000 # subwords for each language; fewer if its corpus is small
joint_vocabulary: 16000

# A model for a laptop. With a GPU and a million pairs, delete `model`, `training` and `stopping` to get the thesis's.
model: {width: 128, feed_forward: 512, heads: 4, encoder_layers: 2, decoder_layers: 2, dropout: 0.1, tie_output: true}
training:
  batch_tokens: 1000
  batches_per_pair: 1
  validate_every: 100
  # The fast recipe.
  optimizer: muon
  learning_rate: 0.02
  adam_betas: [0.85, 0.95]
  warmup_updates: 30
  running_average: 0.1
stopping: {max_updates: $max_updates, patience: 5} # raise max_updates later, and training goes on from its state

# Also aligned, retriever, grouped, interlingual, universal and rnn. The pos_ variants download Stanza's taggers.
variants: [baseline]
seeds: [1] # [1, 2, 3] gives deviations and intervals over seeds

# xnli and gender need English and downloads; pos and pos_probe need a tagger.
evaluations: [bleu, retrieval, umap]
