# Over small.yaml: the model that add-french.yaml extends.
experiment: small-without-french
directions: [en-de, de-en, en-es, es-en, de-es, es-de]
variants: [baseline]
evaluations: [bleu]
