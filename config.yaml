# The thesis experiment at full size. Lay your own file over it with --configfile.
# docs/keys.md explains every key, and so does `interlingua keys`.

experiment: thesis
description: ""

# ---- Data

languages: [en, de, es, fr]
directions: []

corpora:
  - languages: [de, en]
    files: [data/europarl/europarl-v7.de-en.de, data/europarl/europarl-v7.de-en.en]
  - languages: [es, en]
    files: [data/europarl/europarl-v7.es-en.es, data/europarl/europarl-v7.es-en.en]
  - languages: [fr, en]
    files: [data/europarl/europarl-v7.fr-en.fr, data/europarl/europarl-v7.fr-en.en]
monolingual: []
back_translation: []
pivot: en

valid: {name: newstest2012, files: "data/newstest/newstest2012.{lang}"}
tests:
  - {name: newstest2013, files: "data/newstest/newstest2013.{lang}"}
reserve: 0

cleaning:
  max_words: 100
  max_ratio: 3
  drop_copies: true
  drop_repeats: false
  max_dropped: 0.5
  min_derived: 0.1

text: auto
vocabulary: 32000
vocabulary_sizes: {}
joint_vocabulary: 64000

tagger:
  package: default_fast
  treebanks: []
  steps: 600
  shards: 16

# ---- Models (the thesis's figure 5)

engine: torch

model:
  width: 512
  feed_forward: 2048
  heads: 8
  encoder_layers: 6
  decoder_layers: 6
  dropout: 0.3
  tie_output: false
  pos_head: none
  family: specific
  sharing: {embeddings: null, encoder: null, decoder: null, output: null}
  groups: {}
  adapters: 0
  target_tag: decoder
  equal_weights: false

training:
  batch_tokens: 2000
  batches_per_pair: 16
  pairs_per_update: auto
  sampling: auto
  learning_rate: 0.001
  warmup_updates: 4000
  warmup_start: 1.0e-7
  adam_betas: [0.9, 0.98]
  label_smoothing: 0.1
  validate_every: 1000
  pos_weight: 1.0
  contrastive_weight: 0
  contrastive_temperature: 0.1
  contrastive_margin: 0
  denoising: 0
  denoising_drop: 0.1
  denoising_shuffle: 3
  self_training: 0
  self_training_after: null
  fine_tune: false
  freeze: none
  average: 1
  running_average: 0
  optimizer: adam
  decay_until: 0
  weight_decay: 0
  clip_norm: 0

stopping:
  max_updates: 200000
  patience: 5
  choose_by: translation

base_model: null

variants: [baseline, pos_individual, pos_shared]
references: []
definitions:
  baseline: {}
  pos_individual: {model: {pos_head: individual}}
  pos_shared: {model: {pos_head: shared}}
  aligned: {training: {contrastive_weight: 0.1, contrastive_temperature: 0.05}}
  universal: {model: {family: universal}}
  universal_fair: {model: {family: universal, target_tag: source, equal_weights: true}}
  grouped: {model: {sharing: {embeddings: group, encoder: group, decoder: group}}}
  interlingual:
    model: {sharing: {encoder: [language, all]}}
    training: {contrastive_weight: 0.1, contrastive_temperature: 0.05, self_training: 1}
  retriever:
    model: {sharing: {encoder: [language, all]}}
    training: {contrastive_weight: 0.3, contrastive_temperature: 0.1, contrastive_margin: 0.2}
  rnn: {model: {family: rnn, encoder_layers: 1, decoder_layers: 1}}
seeds: [1]

on_code_change: ask

compute:
  training_threads: 8
  cpu_processes: 1
  precision: auto
  pass_tokens: null
  compile: auto
  save_every_minutes: 15
  snapshots: true
  fairseq_python: .peers/fairseq/bin/python

# ---- Measurements

evaluations: [bleu, pos, pos_probe, retrieval, layers, xnli, gender, umap]
erasure: {translated_lines: 300}

bleu: {zero_shot: all}
decoding: {beam: 5, length_penalty: 1.0}
example_line: 1280

xnli:
  train: [data/multinli/multinli_1.0_train.jsonl]
  train_pairs: null
  dev: data/xnli/xnli.dev.tsv
  test: data/xnli/xnli.test.tsv
  test_pairs: 5010
  epochs: 10

gender: {file: data/winomt/en.txt, train_rows: 1000, repeats: 5}

umap: {sentences: 500, neighbours: 10, min_dist: 0.005}

# ---- Applications

sts:
  name: sts2017
  inputs: data/sts2017/STS.input.{track}.txt
  gold: data/sts2017/STS.gs.{track}.txt
  tracks:
    - {name: track1.ar-ar, columns: [ar, ar]}
    - {name: track2.ar-en, columns: [en, ar]}
    - {name: track3.es-es, columns: [es, es]}
    - {name: track4a.es-en, columns: [es, en]}
    - {name: track4b.es-en, columns: [en, es]}
    - {name: track5.en-en, columns: [en, en]}
    - {name: track6.tr-en, columns: [en, tr], scored: 250}
  encoders: []

mining:
  name: bucc
  pairs: [de-en, fr-en]
  prefix: data/bucc/{pair}.training
  gold: 150
  sentences: 5000
  closed: null

online:
  languages: [de, en]
  documents: null
  known: null
  recipe: {epochs: 3, batch_tokens: 1000, learning_rate: 3.0e-5}

expansion:
  name: muse
  directions: [de-en, en-de, es-en, en-es, fr-en, en-fr]
  train: data/muse/{direction}.0-5000.txt
  test: data/muse/{direction}.5000-6500.txt
  random_negatives: 3

# ---- Sources

downloads:
  - url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
    sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
    files:
      data/europarl/europarl-v7.de-en.de: training/europarl-v7.de-en.de
      data/europarl/europarl-v7.de-en.en: training/europarl-v7.de-en.en
      data/europarl/europarl-v7.es-en.es: training/europarl-v7.es-en.es
      data/europarl/europarl-v7.es-en.en: training/europarl-v7.es-en.en
      data/europarl/europarl-v7.fr-en.fr: training/europarl-v7.fr-en.fr
      data/europarl/europarl-v7.fr-en.en: training/europarl-v7.fr-en.en
  - url: http://data.statmt.org/wmt19/translation-task/dev.tgz
    sha256: 7a7deccf82ebb05ba508dba5eb21356492224e8f630ec4f992132b029b4b25e7
    files:
      data/newstest/newstest2009.de: dev/newstest2009.de
      data/newstest/newstest2009.en: dev/newstest2009.en
      data/newstest/newstest2009.fr: dev/newstest2009.fr
      data/newstest/newstest2010.de: dev/newstest2010.de
      data/newstest/newstest2010.en: dev/newstest2010.en
      data/newstest/newstest2010.fr: dev/newstest2010.fr
      data/newstest/newstest2011.de: dev/newstest2011.de
      data/newstest/newstest2011.en: dev/newstest2011.en
      data/newstest/newstest2011.fr: dev/newstest2011.fr
      data/newstest/newstest2012.de: dev/newstest2012.de
      data/newstest/newstest2012.en: dev/newstest2012.en
      data/newstest/newstest2012.es: dev/newstest2012.es
      data/newstest/newstest2012.fr: dev/newstest2012.fr
      data/newstest/newstest2013.de: dev/newstest2013.de
      data/newstest/newstest2013.en: dev/newstest2013.en
      data/newstest/newstest2013.es: dev/newstest2013.es
      data/newstest/newstest2013.fr: dev/newstest2013.fr
  - url: https://cims.nyu.edu/~sbowman/multinli/multinli_1.0.zip
    sha256: 049f507b9e36b1fcb756cfd5aeb3b7a0cfcb84bf023793652987f7e7e0957822
    files: {data/multinli/multinli_1.0_train.jsonl: multinli_1.0/multinli_1.0_train.jsonl}
  - url: https://dl.fbaipublicfiles.com/XNLI/XNLI-1.0.zip
    sha256: 4ba1d5e1afdb7161f0f23c66dc787802ccfa8a25a3ddd3b165a35e50df346ab1
    files:
      data/xnli/xnli.dev.tsv: XNLI-1.0/xnli.dev.tsv
      data/xnli/xnli.test.tsv: XNLI-1.0/xnli.test.tsv
  - url: https://raw.githubusercontent.com/gabrielStanovsky/mt_gender/586292861cf2efdda2dec03c69c3408995a8b293/data/aggregates/en.txt
    sha256: 11797c54a74876c4ae63d029e88ec35ded8ee335251c51ff861f8790a7e258af
    files: {data/winomt/en.txt: null}
  - url: https://raw.githubusercontent.com/jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811/deu-eng.zip
    sha256: 71750f704aeb6b0a01fe57341c3051b9efd98f63b61ee266b2c2283d1b80cb71
    files: {data/tatoeba/deu.txt: deu.txt}
  - url: https://raw.githubusercontent.com/modelexlab/data/adddaf33ac35572bcfeb421efec29435e7ea9332/fra-eng.zip
    sha256: 161c93f18da3a7e6df611ed961426613260de8af06ccf8c79c977afe5135ac44
    files: {data/tatoeba/fra.txt: fra-eng/fra.txt}
  - url: https://raw.githubusercontent.com/kikhofua/18.065/5dbba87757654413108e04b46ac7cbae399f9ec9/data/spa-eng.zip
    sha256: 4e3a64b734fb0736b3b0cf35c7aebb3e1f82e537e1b68c36f0cfd4854929b5b6
    files: {data/tatoeba/spa.txt: spa.txt}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.7/en_ewt-ud-dev.conllu
    sha256: 57703dcd3b04c32dda6cb7c2a9d836daf65c2b9141a670163693d230b46559c8
    files: {data/ud/en_ewt-ud-dev.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.7/en_ewt-ud-test.conllu
    sha256: 25ef2d6fe772b8f05be374e093693f14284ccdd870fc27a9295f7e5a0fc3253a
    files: {data/ud/en_ewt-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-PUD/r2.7/en_pud-ud-test.conllu
    sha256: e312f9f0273b51634e1b32b7f8c3122341c168a22713a5eefe2d2fbe15ca6545
    files: {data/ud/en_pud-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-GSD/r2.7/de_gsd-ud-dev.conllu
    sha256: 26e994f0403f6de43a22302fd0f632408e32b95b05cf9318d049d51d0c98fbbf
    files: {data/ud/de_gsd-ud-dev.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-GSD/r2.7/de_gsd-ud-test.conllu
    sha256: 1f04a5a571ef31b7b739d1cdb05ceb2db782c4ad9bbf46672f608caccf349403
    files: {data/ud/de_gsd-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-PUD/r2.7/de_pud-ud-test.conllu
    sha256: e7f4798cf8f749752cf25303cbaca0837dd89d1dfd41c8f9ccac614aca1723ed
    files: {data/ud/de_pud-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-GSD/r2.7/es_gsd-ud-dev.conllu
    sha256: c0c1632f04ba9fcdc3ecc690d5c1ad001ae684aaa4f8d1ec5190074d180a1f6d
    files: {data/ud/es_gsd-ud-dev.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-GSD/r2.7/es_gsd-ud-test.conllu
    sha256: 9f973b4f6d959af121de6d5b99e727f2f5ef7ff44171f904271137997d737f8d
    files: {data/ud/es_gsd-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-PUD/r2.7/es_pud-ud-test.conllu
    sha256: 329c2aa7b51abfd82abc6cd7202cb30ac08cc102e5fb147bc465b7b5e5ac3529
    files: {data/ud/es_pud-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-GSD/r2.7/fr_gsd-ud-dev.conllu
    sha256: b30a1ca2d3a92ffbf0cb2659a69fcb0c0cd285422f572b8147b1b48009fe927f
    files: {data/ud/fr_gsd-ud-dev.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-GSD/r2.7/fr_gsd-ud-test.conllu
    sha256: aa3984748036271f107a2d4ea0f51102e4c1fb4143553a7e696c8a1743f783ef
    files: {data/ud/fr_gsd-ud-test.conllu: null}
  - url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-PUD/r2.7/fr_pud-ud-test.conllu
    sha256: 236a008e73b1c4f57b460bb18c0d86046d4cad866d59c79f34ff8a118b0939a1
    files: {data/ud/fr_pud-ud-test.conllu: null}
  - url: http://ixa2.si.ehu.es/stswiki/images/2/20/Sts2017.eval.v1.1.zip
    sha256: 29abfa07b4614c2b17ddd615f74aa484ef76f892ffea07351731287fe7788ffd
    files:
      data/sts2017/STS.input.track1.ar-ar.txt: STS2017.eval.v1.1/STS.input.track1.ar-ar.txt
      data/sts2017/STS.input.track2.ar-en.txt: STS2017.eval.v1.1/STS.input.track2.ar-en.txt
      data/sts2017/STS.input.track3.es-es.txt: STS2017.eval.v1.1/STS.input.track3.es-es.txt
      data/sts2017/STS.input.track4a.es-en.txt: STS2017.eval.v1.1/STS.input.track4a.es-en.txt
      data/sts2017/STS.input.track4b.es-en.txt: STS2017.eval.v1.1/STS.input.track4b.es-en.txt
      data/sts2017/STS.input.track5.en-en.txt: STS2017.eval.v1.1/STS.input.track5.en-en.txt
      data/sts2017/STS.input.track6.tr-en.txt: STS2017.eval.v1.1/STS.input.track6.tr-en.txt
  - url: http://ixa2.si.ehu.es/stswiki/images/7/70/Sts2017.gs.zip
    sha256: 80d7636119de238e6d3fdf252284fbabf0c041fa38f45913fedd67bfdc53a2f8
    files:
      data/sts2017/STS.gs.track1.ar-ar.txt: STS2017.gs/STS.gs.track1.ar-ar.txt
      data/sts2017/STS.gs.track2.ar-en.txt: STS2017.gs/STS.gs.track2.ar-en.txt
      data/sts2017/STS.gs.track3.es-es.txt: STS2017.gs/STS.gs.track3.es-es.txt
      data/sts2017/STS.gs.track4a.es-en.txt: STS2017.gs/STS.gs.track4a.es-en.txt
      data/sts2017/STS.gs.track4b.es-en.txt: STS2017.gs/STS.gs.track4b.es-en.txt
      data/sts2017/STS.gs.track5.en-en.txt: STS2017.gs/STS.gs.track5.en-en.txt
      data/sts2017/STS.gs.track6.tr-en.txt: STS2017.gs/STS.gs.track6.tr-en.txt
  - url: https://comparable.limsi.fr/bucc2018/bucc2018-de-en.training-gold.tar.bz2
    sha256: 766e0fdebbd1438fb87c21254828eb13c8b997d8fbab002103dd060dcac50c5c
    files:
      data/bucc/de-en.training.de: bucc2018/de-en/de-en.training.de
      data/bucc/de-en.training.en: bucc2018/de-en/de-en.training.en
      data/bucc/de-en.training.gold: bucc2018/de-en/de-en.training.gold
  - url: https://comparable.limsi.fr/bucc2018/bucc2018-fr-en.training-gold.tar.bz2
    sha256: 53c0d0e7dd97dc89593a2db25a26c5f0ccdc7113e8451263bb0c80e4c4c7dc30
    files:
      data/bucc/fr-en.training.fr: bucc2018/fr-en/fr-en.training.fr
      data/bucc/fr-en.training.en: bucc2018/fr-en/fr-en.training.en
      data/bucc/fr-en.training.gold: bucc2018/fr-en/fr-en.training.gold
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/de-en.0-5000.txt
    files: {data/muse/de-en.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/de-en.5000-6500.txt
    files: {data/muse/de-en.5000-6500.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-de.0-5000.txt
    files: {data/muse/en-de.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-de.5000-6500.txt
    files: {data/muse/en-de.5000-6500.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/es-en.0-5000.txt
    files: {data/muse/es-en.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/es-en.5000-6500.txt
    files: {data/muse/es-en.5000-6500.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-es.0-5000.txt
    files: {data/muse/en-es.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-es.5000-6500.txt
    files: {data/muse/en-es.5000-6500.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/fr-en.0-5000.txt
    files: {data/muse/fr-en.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/fr-en.5000-6500.txt
    files: {data/muse/fr-en.5000-6500.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-fr.0-5000.txt
    files: {data/muse/en-fr.0-5000.txt: null}
  - url: https://dl.fbaipublicfiles.com/arrival/dictionaries/en-fr.5000-6500.txt
    files: {data/muse/en-fr.5000-6500.txt: null}

rows:
  data/europarl/europarl-v7.de-en.de: 1920209
  data/europarl/europarl-v7.de-en.en: 1920209
  data/europarl/europarl-v7.es-en.es: 1965734
  data/europarl/europarl-v7.es-en.en: 1965734
  data/europarl/europarl-v7.fr-en.fr: 2007723
  data/europarl/europarl-v7.fr-en.en: 2007723
  data/newstest/newstest2012.de: 3003
  data/newstest/newstest2012.en: 3003
  data/newstest/newstest2012.es: 3003
  data/newstest/newstest2012.fr: 3003
  data/newstest/newstest2013.de: 3000
  data/newstest/newstest2013.en: 3000
  data/newstest/newstest2013.es: 3000
  data/newstest/newstest2013.fr: 3000
  data/multinli/multinli_1.0_train.jsonl: 392702
  data/multinli/multinli_sample.jsonl: 28309
  data/winomt/en.txt: 3888
  data/tatoeba/deu.txt: 169197
  data/tatoeba/fra.txt: 167130
  data/tatoeba/spa.txt: 118121
  data/muse/de-en.0-5000.txt: 10866
  data/muse/de-en.5000-6500.txt: 2827
  data/muse/en-de.0-5000.txt: 14677
  data/muse/en-de.5000-6500.txt: 3660
  data/muse/es-en.0-5000.txt: 8667
  data/muse/es-en.5000-6500.txt: 2416
  data/muse/en-es.0-5000.txt: 11977
  data/muse/en-es.5000-6500.txt: 2975
  data/muse/fr-en.0-5000.txt: 8270
  data/muse/fr-en.5000-6500.txt: 2342
  data/muse/en-fr.0-5000.txt: 10872
  data/muse/en-fr.5000-6500.txt: 2943
