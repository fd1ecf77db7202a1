# English into German on Multi30k, from the raw cased files, with the shape of Transformer-Tiny (Wu et al., 2021).
experiment: multi30k
description: Image captions from Multi30k (Elliott et al.), without the images.

languages: [en, de, fr, cs]
# French and Czech give the English encoder and the German decoder more to learn from.
directions: [en-de, en-fr, fr-de, en-cs, cs-de]
corpora:
  - {languages: [en, de], files: [data/multi30k/train.en.gz, data/multi30k/train.de.gz]}
  - {languages: [en, fr], files: [data/multi30k/train.en.gz, data/multi30k/train.fr.gz]}
  - {languages: [en, cs], files: [data/multi30k/train.en.gz, data/multi30k/train.cs.gz]}
  - {languages: [fr, de], files: [data/multi30k/train.fr.gz, data/multi30k/train.de.gz]}
  - {languages: [cs, de], files: [data/multi30k/train.cs.gz, data/multi30k/train.de.gz]}
valid: {name: val, files: "data/multi30k/val.{lang}.gz"}
tests:
  - {name: test2016, files: "data/multi30k/test_2016_flickr.{lang}.gz"}
vocabulary: 5000

model: {width: 128, feed_forward: 256, heads: 4, encoder_layers: 4, decoder_layers: 4, dropout: 0.3, tie_output: true}
training:
  batch_tokens: 4096
  batches_per_pair: 1
  optimizer: muon
  learning_rate: 0.008
  weight_decay: 0.05
  warmup_updates: 200
  decay_until: 2500
  validate_every: 250
stopping: {max_updates: 2500, patience: null}
variants: [baseline]
on_code_change: retrain
compute: {training_threads: 2, save_every_minutes: 5}
evaluations: [bleu]
bleu: {zero_shot: none}
decoding: {length_penalty: 1.5} # chosen on the validation set
example_line: 1

downloads:
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.cs.gz
    sha256: 200a4a74cc9560f051924abb9803be008d1908d77f747e9141aeb86dfd2797f1
    files: {data/multi30k/test_2016_flickr.cs.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.de.gz
    sha256: 9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8
    files: {data/multi30k/test_2016_flickr.de.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.en.gz
    sha256: 611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
    files: {data/multi30k/test_2016_flickr.en.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.fr.gz
    sha256: 6d326e188d259fb1d04ac19eae3af956559b3a0b93d7635e56c90987c40c8b90
    files: {data/multi30k/test_2016_flickr.fr.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.cs.gz
    sha256: a65adb8b32e3bc664f21ecba7a6e7f6950fd1f405e135f7c312faabdb6255077
    files: {data/multi30k/train.cs.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.de.gz
    sha256: 726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6
    files: {data/multi30k/train.de.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.en.gz
    sha256: d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f
    files: {data/multi30k/train.en.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.fr.gz
    sha256: 622e75069e9f4c577425c4f277116ce66e63a2401c0a2312d90073cb12379a3c
    files: {data/multi30k/train.fr.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.cs.gz
    sha256: b63226e05c4bd5dd6a42897d74b86a1b9d2c31498252c572b1ea7f7996927fcc
    files: {data/multi30k/val.cs.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.de.gz
    sha256: f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
    files: {data/multi30k/val.de.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.en.gz
    sha256: 14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
    files: {data/multi30k/val.en.gz: null}
  - url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.fr.gz
    sha256: ca3106f1a72390591d25f6c45cb4cd39dec4cd3f123e099748a3ce5256c160e9
    files: {data/multi30k/val.fr.gz: null}
