# Real data on a laptop: Tatoeba, with taggers trained from Universal Dependencies.
experiment: small
description: Small models trained on Tatoeba for a few minutes each, with small taggers trained on UD 2.7.

corpora:
  - {languages: [en, de], files: [data/tatoeba/deu.txt]}
  - {languages: [en, es], files: [data/tatoeba/spa.txt]}
  - {languages: [en, fr], files: [data/tatoeba/fra.txt]}
valid: {name: tatoeba, files: null, held_out: 1000}
tests:
  - {name: tatoeba, held_out: 1000}
  - {name: newstest2013, files: "data/newstest/newstest2013.{lang}"}
reserve: 20000
vocabulary: 3000
joint_vocabulary: 6000

tagger:
  shards: 1
  treebanks:
    - language: en
      train: [data/ud/en_ewt-ud-dev.conllu, data/ud/en_ewt-ud-test.conllu]
      test: data/ud/en_pud-ud-test.conllu
    - language: de
      train: [data/ud/de_gsd-ud-dev.conllu, data/ud/de_gsd-ud-test.conllu]
      test: data/ud/de_pud-ud-test.conllu
    - language: es
      train: [data/ud/es_gsd-ud-dev.conllu, data/ud/es_gsd-ud-test.conllu]
      test: data/ud/es_pud-ud-test.conllu
    - language: fr
      train: [data/ud/fr_gsd-ud-dev.conllu, data/ud/fr_gsd-ud-test.conllu]
      test: data/ud/fr_pud-ud-test.conllu

model: {width: 128, feed_forward: 512, heads: 4, encoder_layers: 2, decoder_layers: 2, dropout: 0.0, tie_output: true}
training:
  batch_tokens: 500
  batches_per_pair: 1
  sampling: equal # as in the thesis
  learning_rate: 0.003
  warmup_updates: 200
  validate_every: 100
stopping: {max_updates: 1000}
on_code_change: retrain
compute: {training_threads: 1, save_every_minutes: 2} # at this width, a core for each variant is the fastest

example_line: 1
xnli:
  # The sample has no public address. Without it, as many pairs come from the full corpus.
  train: [data/multinli/multinli_sample.jsonl, data/multinli/multinli_1.0_train.jsonl]
  train_pairs: 28309
umap: {sentences: 300}
mining:
  name: tatoeba
  prefix: null
  closed:
    name: news
    pairs: data/newstest/newstest2009.{lang}
    first: data/newstest/newstest2010.{lang}
    second: data/newstest/newstest2011.{lang}
online: # these sittings have no public address; see docs/data.md
  documents: data/europarl-days/*.{lang}
  known: data/newstest/newstest2012.{lang}
