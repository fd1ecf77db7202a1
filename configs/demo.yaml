# The whole workflow in minutes, offline, on a built-in toy grammar.
experiment: demo
description: The corpus is synthetic, made by a toy grammar. These figures show that the workflow runs, and say nothing about real language.

corpora:
  - {languages: [en, de], files: [data/synthetic/en-de.tsv]}
  - {languages: [en, es], files: [data/synthetic/en-es.tsv]}
  - {languages: [en, fr], files: [data/synthetic/en-fr.tsv]}
valid: {name: synthetic, files: null, held_out: 200}
tests:
  - {name: synthetic, held_out: 300}
vocabulary: 600
joint_vocabulary: 1200

tagger:
  steps: 60
  shards: 1
  treebanks:
    - {language: en, train: [data/synthetic/en.train.conllu], test: data/synthetic/en.test.conllu}
    - {language: de, train: [data/synthetic/de.train.conllu], test: data/synthetic/de.test.conllu}
    - {language: es, train: [data/synthetic/es.train.conllu], test: data/synthetic/es.test.conllu}
    - {language: fr, train: [data/synthetic/fr.train.conllu], test: data/synthetic/fr.test.conllu}

model: {width: 64, feed_forward: 128, heads: 2, encoder_layers: 2, decoder_layers: 1, dropout: 0.0, tie_output: true}
training: {batch_tokens: 300, batches_per_pair: 1, learning_rate: 0.005, warmup_updates: 50, validate_every: 50}
stopping: {max_updates: 400}
on_code_change: retrain
compute: {training_threads: 1}

example_line: 1
xnli:
  train: [data/synthetic/nli.train.jsonl]
  dev: data/synthetic/nli.dev.tsv
  test: data/synthetic/nli.test.tsv
  test_pairs: 600
gender: {file: data/synthetic/winomt.txt, train_rows: 500}
umap: {sentences: 100}
sts:
  name: synthetic
  inputs: data/synthetic/sts.input.{track}.txt
  gold: data/synthetic/sts.gold.{track}.txt
  tracks:
    - {name: track3.es-es, columns: [es, es]}
    - {name: track4a.es-en, columns: [es, en]}
    - {name: track5.en-en, columns: [en, en]}
mining: {name: synthetic, prefix: "data/synthetic/mining.{pair}"}
online: {documents: "data/synthetic/document*.{lang}", recipe: {epochs: 2, batch_tokens: 300}}
expansion:
  name: synthetic
  train: data/synthetic/lexicon.{direction}.train.txt
  test: data/synthetic/lexicon.{direction}.test.txt
