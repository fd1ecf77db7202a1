# Thesis chapter IV: translation (11), inference (12), maps (13) and gender (14).


rule translate:
    """Beam search over one test set in one direction."""
    input:
        settings=layout.settings("translate"),
        model=layout.model("{variant}", "{seed}"),
        source=lambda wildcards: layout.references(wildcards.dataset, wildcards.direction.split("-")[0]),
    output:
        layout.translation("{variant}", "{seed}", "{dataset}", "{direction}"),
        layout.translation("{variant}", "{seed}", "{dataset}", "{direction}", "tok"),
    log:
        layout.log("translate/{variant}.seed{seed}.{dataset}.{direction}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=120,
    shell:
        step("variant", "seed", "dataset", "direction")


rule score_bleu:
    """BLEU, chrF and tokenised BLEU of all directions."""
    input:
        settings=layout.settings("score_bleu.{variant}.{dataset}"),
        model=layout.model("{variant}", "{seed}"),
        references=lambda wildcards: references([wildcards.dataset]),
        translations=lambda wildcards: translations(**wildcards),
    output:
        layout.scores("{variant}", "{seed}", "bleu.{dataset}"),
    log:
        layout.log("score_bleu/{variant}.seed{seed}.{dataset}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        step("seed")


rule encode:
    """Sentence vectors, word vectors and predicted tags of one test set."""
    input:
        settings=layout.settings("encode.{dataset}"),
        model=layout.model("{variant}", "{seed}"),
        references=lambda wildcards: references([wildcards.dataset]),
    output:
        layout.vectors("{variant}", "{seed}", "{dataset}"),
    log:
        layout.log("encode/{variant}.seed{seed}.{dataset}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        step("variant", "seed", options=ON_DEVICE)


rule score_pos:
    """Each head's agreement with the tagger."""
    input:
        settings=layout.settings("score_pos.{variant}.{dataset}"),
        vectors=layout.vectors("{variant}", "{seed}", "{dataset}"),
        tags=lambda wildcards: reference_tags(plan.encoded(wildcards.dataset), wildcards.dataset),
    output:
        layout.scores("{variant}", "{seed}", "pos.{dataset}"),
    log:
        layout.log("score_pos/{variant}.seed{seed}.{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        step("seed")


rule score_pos_probe:
    """A linear POS probe on the frozen encoder, with or without a head."""
    input:
        settings=layout.settings("score_pos_probe.{variant}.{dataset}"),
        vectors=[layout.vectors("{variant}", "{seed}", dataset) for dataset in (VALID, "{dataset}")],
        tags=lambda wildcards: reference_tags(plan.probed(wildcards.dataset), VALID, wildcards.dataset),
    output:
        layout.scores("{variant}", "{seed}", "pos_probe.{dataset}"),
    log:
        layout.log("score_pos_probe/{variant}.seed{seed}.{dataset}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=30,
    shell:
        step("seed")


rule score_retrieval:
    """How often a sentence's nearest neighbour is not its translation."""
    input:
        settings=layout.settings("score_retrieval.{variant}.{dataset}"),
        vectors=layout.vectors("{variant}", "{seed}", "{dataset}"),
        references=lambda wildcards: references([wildcards.dataset]),
    output:
        layout.scores("{variant}", "{seed}", "retrieval.{dataset}"),
    log:
        layout.log("score_retrieval/{variant}.seed{seed}.{dataset}"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        step("seed")


rule score_xnli:
    """An English classifier on frozen encoders, tested in each language."""
    input:
        settings=layout.settings("score_xnli.{variant}"),
        model=layout.model("{variant}", "{seed}"),
        raw=raw_files("score_xnli.{variant}"),
    output:
        layout.scores("{variant}", "{seed}", "xnli"),
    log:
        layout.log("score_xnli/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=12000,
        runtime=480,
    params:
        gpus=gpus,
    shell:
        step("seed", options=ON_DEVICE)


rule score_gender:
    """The SVM probe on determiners and professions."""
    input:
        settings=layout.settings("score_gender.{variant}"),
        model=layout.model("{variant}", "{seed}"),
        raw=raw_files("score_gender.{variant}"),
    output:
        layout.scores("{variant}", "{seed}", "gender"),
    log:
        layout.log("score_gender/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        step("seed", options=ON_DEVICE)


rule project:
    """UMAP maps of the first seed's sentences, words and decoder layers, on the first test set."""
    input:
        settings=layout.settings("project"),
        vectors=layout.vectors("{variant}", experiment.seeds[0], plan.tests[0]),
        references=references(plan.tests[:1]),
        model=layout.model("{variant}", experiment.seeds[0]),
    output:
        layout.umap("{variant}"),
        directory(layout.decodings("{variant}")),
    log:
        layout.log("project/{variant}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    shell:
        step("variant")
