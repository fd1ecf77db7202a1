# Twelve languages in four families and four scripts, paired only with English, in corpora of 1,400 to 169,000 lines.
experiment: world
description: >-
  Tatoeba in twelve languages, trained with English alone. Nine of the corpora are the Tatoeba Challenge's test sets,
  so these are no Tatoeba Challenge results.

languages: [en, de, nl, af, es, it, ca, ru, uk, be, ja, zh]
directions: [en-de, de-en, en-nl, nl-en, en-af, af-en, en-es, es-en, en-it, it-en, en-ca, ca-en, en-ru, ru-en,
  en-uk, uk-en, en-be, be-en, en-ja, ja-en, en-zh, zh-en]
corpora:
  - {languages: [en, de], files: [data/tatoeba/deu.txt]}
  - {languages: [en, es], files: [data/tatoeba/spa.txt]}
  - languages: [eng, nld]
    files: [data/tatoeba-challenge/english/eng-nld.eng, data/tatoeba-challenge/english/eng-nld.nld]
  - languages: [afr, eng]
    files: [data/tatoeba-challenge/english/afr-eng.afr, data/tatoeba-challenge/english/afr-eng.eng]
  - languages: [eng, ita]
    files: [data/tatoeba-challenge/english/eng-ita.eng, data/tatoeba-challenge/english/eng-ita.ita]
  - languages: [cat, eng]
    files: [data/tatoeba-challenge/english/cat-eng.cat, data/tatoeba-challenge/english/cat-eng.eng]
  - languages: [eng, rus]
    files: [data/tatoeba-challenge/english/eng-rus.eng, data/tatoeba-challenge/english/eng-rus.rus]
  - languages: [eng, ukr]
    files: [data/tatoeba-challenge/english/eng-ukr.eng, data/tatoeba-challenge/english/eng-ukr.ukr]
  - languages: [bel, eng]
    files: [data/tatoeba-challenge/english/bel-eng.bel, data/tatoeba-challenge/english/bel-eng.eng]
  - languages: [eng, jpn]
    files: [data/tatoeba-challenge/english/eng-jpn.eng, data/tatoeba-challenge/english/eng-jpn.jpn]
  - languages: [eng, zh]
    files: [data/tatoeba-challenge/english/eng-cmn_Hans.eng, data/tatoeba-challenge/english/eng-cmn_Hans.cmn_Hans]
valid: {name: english, files: null, held_out: 200, pairs: all}
tests:
  - {name: english, held_out: 300, pairs: all}
  - name: direct
    files: data/tatoeba-challenge/direct/{pair}.{lang}
    pairs: [afr-nld, bel-rus, cat-spa, deu-cmn_Hans, deu-jpn, deu-nld,
      deu-rus, ita-rus, ita-spa, jpn-rus, rus-ukr]
    unseen_rows: 200 # most of their sentences are in the corpora too
vocabulary: 3000
joint_vocabulary: 8000

model: {width: 128, feed_forward: 512, heads: 4, encoder_layers: 2, decoder_layers: 2, dropout: 0.1, tie_output: true}
training:
  batch_tokens: 500
  batches_per_pair: 1
  pairs_per_update: 11
  optimizer: muon
  learning_rate: 0.012
  adam_betas: [0.85, 0.95]
  warmup_updates: 30
  decay_until: 800
  validate_every: 100
  self_training_after: 400
stopping: {max_updates: 800, patience: null}
variants: [baseline, grouped, interlingual, universal]
definitions:
  universal: {model: {target_tag: source}}
on_code_change: retrain
compute: {training_threads: 1, save_every_minutes: 2}
evaluations: [bleu]
example_line: 1

downloads:
  - url: https://raw.githubusercontent.com/jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811/deu-eng.zip
    sha256: 71750f704aeb6b0a01fe57341c3051b9efd98f63b61ee266b2c2283d1b80cb71
    files: {data/tatoeba/deu.txt: deu.txt}
  - url: https://raw.githubusercontent.com/kikhofua/18.065/5dbba87757654413108e04b46ac7cbae399f9ec9/data/spa-eng.zip
    sha256: 4e3a64b734fb0736b3b0cf35c7aebb3e1f82e537e1b68c36f0cfd4854929b5b6
    files: {data/tatoeba/spa.txt: spa.txt}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-nld/tatoeba-test-v2021-08-07.eng
    sha256: 9153a68be809fc9622931bb42784eca6b55c860913960b7b3d7f6c8684b09bcf
    files: {data/tatoeba-challenge/english/eng-nld.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-nld/tatoeba-test-v2021-08-07.nld
    sha256: 751bdb5102940e7c9f9896ef39331b1747959df2081ba59b76f0f9550b91c946
    files: {data/tatoeba-challenge/english/eng-nld.nld: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/afr-eng/tatoeba-test-v2021-08-07.afr
    sha256: 844cd6d54d0fe734033bfdb8466de3326706b521970e41420f83feb9e34f8208
    files: {data/tatoeba-challenge/english/afr-eng.afr: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/afr-eng/tatoeba-test-v2021-08-07.eng
    sha256: 995ca011681fa2a207a6c00086ea1b243b4b942cc7266f6f35c126365bdac3df
    files: {data/tatoeba-challenge/english/afr-eng.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-ita/tatoeba-test-v2021-08-07.eng
    sha256: ef0c6a6d746c0d53e6496ac1073db91d4efe51d21c7a586bbbaa0f3660e938e4
    files: {data/tatoeba-challenge/english/eng-ita.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-ita/tatoeba-test-v2021-08-07.ita
    sha256: 3735d63c036d6e7359c708c14c793f282ff84dd6f3c83353edb50085d0a958e1
    files: {data/tatoeba-challenge/english/eng-ita.ita: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/cat-eng/tatoeba-test-v2021-08-07.cat
    sha256: e888d3b5cc7a3848cdec7817830d1e318337a7afb91fc0d750a57b4f53896b0d
    files: {data/tatoeba-challenge/english/cat-eng.cat: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/cat-eng/tatoeba-test-v2021-08-07.eng
    sha256: 40401d7b7205d893cf3fe9b5a8f251b69540c03850fe79f2a68dc8af2d76e880
    files: {data/tatoeba-challenge/english/cat-eng.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-rus/tatoeba-test-v2021-08-07.eng
    sha256: 3d89c0281402c08dd6f8158301bf44586997b7f76070269c9ee4097c4f10fcb2
    files: {data/tatoeba-challenge/english/eng-rus.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-rus/tatoeba-test-v2021-08-07.rus
    sha256: 643d0d8beedac2add8b8a6523bacdbbb349e438e0139eb5ef9b4cc0f63660cd5
    files: {data/tatoeba-challenge/english/eng-rus.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-ukr/tatoeba-test-v2021-08-07.eng
    sha256: 4ee18d8e7b05e07c54b65bc37590717d88a6463a494abbe47306b84185069aea
    files: {data/tatoeba-challenge/english/eng-ukr.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-ukr/tatoeba-test-v2021-08-07.ukr
    sha256: 6c65c0e9108379e9743dd2903cf4a67da7a80f63ecb16dbdd27ca51f46d6665b
    files: {data/tatoeba-challenge/english/eng-ukr.ukr: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/bel-eng/tatoeba-test-v2021-08-07.bel
    sha256: f49975aa331f3d44f3c5a32b5afb49546a9964765d0a16914dc54485f485f6ef
    files: {data/tatoeba-challenge/english/bel-eng.bel: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/bel-eng/tatoeba-test-v2021-08-07.eng
    sha256: c459b506182ad90acbb5a92d7be20845cf62fc93b6dd635b0804475e83252271
    files: {data/tatoeba-challenge/english/bel-eng.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-jpn/tatoeba-test-v2021-08-07.eng
    sha256: 719c6299f189dda1759e5dd8f471f888c8eae7d6dde248d6bddc94b0c5a0e994
    files: {data/tatoeba-challenge/english/eng-jpn.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-jpn/tatoeba-test-v2021-08-07.jpn
    sha256: 5c256148253d32df08488cfcc42e2757d81ba17d6928bd6c7398f45a04ac7baf
    files: {data/tatoeba-challenge/english/eng-jpn.jpn: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-cmn_Hans/tatoeba-test-v2021-08-07.eng
    sha256: 92a32a6975fb282f20ff6bde20ac4734f116eb17455455bf5f74c55876f90d8c
    files: {data/tatoeba-challenge/english/eng-cmn_Hans.eng: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/eng-cmn_Hans/tatoeba-test-v2021-08-07.cmn_Hans
    sha256: 3b712b3d57325f1c7d9f8a42df47ef522bfabf0ac950903aab99d730f1ad0c9f
    files: {data/tatoeba-challenge/english/eng-cmn_Hans.cmn_Hans: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/afr-nld/tatoeba-test-v2021-08-07.afr
    sha256: 85c9c7c3804d210bccb39e56ef63b3f6d1125866ee16adf9342e74019e9eaaf4
    files: {data/tatoeba-challenge/direct/afr-nld.afr: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/afr-nld/tatoeba-test-v2021-08-07.nld
    sha256: e15f68ff0c29221af55e21395c79c5138150725c5051d07c2919869a990ced33
    files: {data/tatoeba-challenge/direct/afr-nld.nld: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/bel-rus/tatoeba-test-v2021-08-07.bel
    sha256: 9e117a539372296b3d40ae6796821039a1e2729388b430ba5fa680da763eb765
    files: {data/tatoeba-challenge/direct/bel-rus.bel: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/bel-rus/tatoeba-test-v2021-08-07.rus
    sha256: b32447af67d64a362351df6244d17edc0d4184ce35c0fb68cb1bd844fccca9b9
    files: {data/tatoeba-challenge/direct/bel-rus.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/cat-spa/tatoeba-test-v2021-08-07.cat
    sha256: 62b2a3da69e006468f4010db37549f17955d107647c4602aab081b0e1ba5c443
    files: {data/tatoeba-challenge/direct/cat-spa.cat: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/cat-spa/tatoeba-test-v2021-08-07.spa
    sha256: 5888276cc316eb8bbb8bb23d3c356a5849ffcbe4f106ed598a2caee6e0c21f53
    files: {data/tatoeba-challenge/direct/cat-spa.spa: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-cmn_Hans/tatoeba-test-v2021-08-07.deu
    sha256: 7e85ac173b5247f71c1d15b0b2dfd7c21d8ad5fbff3fd025b9c2efa88046895c
    files: {data/tatoeba-challenge/direct/deu-cmn_Hans.deu: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-cmn_Hans/tatoeba-test-v2021-08-07.cmn_Hans
    sha256: bdb05c046a3caf76c569f09471293b36ecb6601a251137936e4de79911a41a01
    files: {data/tatoeba-challenge/direct/deu-cmn_Hans.cmn_Hans: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-jpn/tatoeba-test-v2021-08-07.deu
    sha256: b600b150ea5bcce6151598d958dfb3015b8ce1bef44317a77add9362ea745215
    files: {data/tatoeba-challenge/direct/deu-jpn.deu: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-jpn/tatoeba-test-v2021-08-07.jpn
    sha256: 1f09b875145a31aed97a4481bb516bade799f7755105dc12e54f93626525a571
    files: {data/tatoeba-challenge/direct/deu-jpn.jpn: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-nld/tatoeba-test-v2021-08-07.deu
    sha256: b1439f4b1d86353b23388df5c0c5ae828095ab7e00fc6c2ee8b8f8ee2fb26505
    files: {data/tatoeba-challenge/direct/deu-nld.deu: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-nld/tatoeba-test-v2021-08-07.nld
    sha256: f37d92eabce7354d3456266a933d5a1cd8c8dfff228cd4bc799501173da17be0
    files: {data/tatoeba-challenge/direct/deu-nld.nld: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-rus/tatoeba-test-v2021-08-07.deu
    sha256: c51dc5669bac4016f84d68a850d18b42dc19b5e0d6cb81222f1c42234fed8403
    files: {data/tatoeba-challenge/direct/deu-rus.deu: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/deu-rus/tatoeba-test-v2021-08-07.rus
    sha256: aaacf0413f9e5779377024d2cac1b141bfca7182cc9f3a752e005b5a8114deb8
    files: {data/tatoeba-challenge/direct/deu-rus.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ita-rus/tatoeba-test-v2021-08-07.ita
    sha256: 12f6214fb6ce6835ebe0fdf531eb96fabb946a6c77d5ce2b0d442ce5ed53e3d8
    files: {data/tatoeba-challenge/direct/ita-rus.ita: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ita-rus/tatoeba-test-v2021-08-07.rus
    sha256: a64a92ec24cc74d0cd6ac53876c04caf93d44a3dcd34d93eaef6fa904c97386f
    files: {data/tatoeba-challenge/direct/ita-rus.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ita-spa/tatoeba-test-v2021-08-07.ita
    sha256: f10c7e362689284794423247447c5eb7a9eb9407981884c0561f51ef8f650584
    files: {data/tatoeba-challenge/direct/ita-spa.ita: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/ita-spa/tatoeba-test-v2021-08-07.spa
    sha256: c6db91b4623910612968fd02fae45997aae871b4753defa73dbee181d7f294fd
    files: {data/tatoeba-challenge/direct/ita-spa.spa: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/jpn-rus/tatoeba-test-v2021-08-07.jpn
    sha256: 730ed427d5febf094965b7705e3f3a448cde0798cb39a44e2f51906939653b6d
    files: {data/tatoeba-challenge/direct/jpn-rus.jpn: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/jpn-rus/tatoeba-test-v2021-08-07.rus
    sha256: 02e3daf214e8b57c6936c9ba995b5d21a6479023f0ea663b6341f64b43e3b5dd
    files: {data/tatoeba-challenge/direct/jpn-rus.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/rus-ukr/tatoeba-test-v2021-08-07.rus
    sha256: 3b77b6825f10497891c804f7a1d3d97a366c5008a63130692c735427d6362c77
    files: {data/tatoeba-challenge/direct/rus-ukr.rus: null}
  - url: https://raw.githubusercontent.com/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/datasets/helsinki_nlp/tatoeba/testsets/rus-ukr/tatoeba-test-v2021-08-07.ukr
    sha256: e5406fd5ca15414d1e2718d85c2ad47cfd41efdb9d88ff211e3a6000e31edd98
    files: {data/tatoeba-challenge/direct/rus-ukr.ukr: null}
