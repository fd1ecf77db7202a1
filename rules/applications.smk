# The slides: similarity, parallel sentences, on-line training and query expansion.


rule sts_pairs:
    """The STS pairs that training did not see."""
    input:
        settings=layout.settings("sts_pairs"),
        raw=raw_files("sts_pairs"),
        seen=training_sentences(lang for track in plan.sts.tracks for lang in track.columns),
    output:
        layout.sts_pairs,
    log:
        layout.log("sts_pairs"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        step()


rule score_sts:
    """Correlation with the gold scores, of the model, its word embeddings and its snapshots."""
    input:
        settings=layout.settings("score_sts.{variant}"),
        model=layout.model("{variant}", "{seed}"),
        pairs=layout.sts_pairs,
        references=references([VALID]),
    output:
        layout.scores("{variant}", "{seed}", "sts"),
    log:
        layout.log("score_sts/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        step("seed", options=ON_DEVICE)


rule fetch_encoder:
    """A Hugging Face encoder, so that no later job needs the network."""
    output:
        directory(encoder_folder("{encoder}")),
    log:
        "data/.logs/encoders/{encoder}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    shell:
        command("fetch-encoder {wildcards.encoder} {output:q}")


rule score_encoder:
    """The same pairs, by a Hugging Face encoder."""
    input:
        settings=layout.settings("score_encoder"),
        encoder=encoder_folder("{encoder}"),
        pairs=layout.sts_pairs,
    output:
        layout.encoder_score("{encoder}"),
    log:
        layout.log("score_encoder/{encoder}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        step("encoder", options=ON_DEVICE)


rule mining_sets:
    """A pair's development and test collections: from BUCC's files, or from the reserved rows."""
    input:
        settings=layout.settings("mining_sets.{direction}"),
        raw=raw_files("mining_sets.{direction}"),
        reserve=layout.reserve,
        seen=lambda wildcards: training_sentences(wildcards.direction.split("-")),
    output:
        directory(layout.mining_sets("{direction}")),
    log:
        layout.log("mining_sets/{direction}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=30,
    shell:
        step()


rule score_mining:
    """Mining by ratio margin, and the balanced classification."""
    input:
        settings=layout.settings("score_mining.{variant}"),
        model=layout.model("{variant}", "{seed}"),
        sets=map(layout.mining_sets, plan.mining.pairs),
    output:
        layout.scores("{variant}", "{seed}", "mining"),
    log:
        layout.log("score_mining/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    threads: experiment.compute.training_threads
    resources:
        mem_mb=16000,
        runtime=720,
    params:
        gpus=gpus,
    shell:
        step("seed", options=ON_DEVICE)


rule train_online:
    """Select pairs from linked documents, train on them, repeat. It resumes as any training does."""
    input:
        settings=layout.settings("train_online"),
        model=layout.model("{variant}", "{seed}"),
        raw=raw_files("train_online"),
        references=references(),
        seen=training_sentences(lang for lang in plan.languages if lang in experiment.online.languages),
    output:
        directory(layout.online_model("{variant}", "{seed}")),
    log:
        layout.log("train_online/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    threads: experiment.compute.training_threads
    resources:
        mem_mb=32000,
        runtime=1440,
    params:
        gpus=gpus,
        compute=compute,
    shell:
        step("variant", "seed", options=AS_TRAINING)


rule score_online:
    """Accepted pairs and their precision by epoch; BLEU before and after."""
    input:
        settings=layout.settings("score_online.{variant}"),
        model=layout.online_model("{variant}", "{seed}"),
        references=references(),
        before=translations_before_online,
    output:
        layout.scores("{variant}", "{seed}", "online"),
    log:
        layout.log("score_online/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=240,
    shell:
        step("seed")


rule fit_reranker:
    """Word vectors, their maps and the reranker, for `interlingua expand --reranker`."""
    input:
        settings=layout.settings("fit_reranker"),
        model=layout.model("{variant}", "{seed}"),
        raw=raw_files("fit_reranker"),
    output:
        layout.reranker("{variant}", "{seed}"),
    log:
        layout.log("fit_reranker/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    params:
        gpus=gpus,
    shell:
        step("variant", "seed", options=ON_DEVICE)


rule score_expansion:
    """P@1 and P@5 on the test lexicons, for the reranker and the simpler methods."""
    input:
        settings=layout.settings("score_expansion.{variant}"),
        model=layout.model("{variant}", "{seed}"),
        reranker=layout.reranker("{variant}", "{seed}"),
        raw=raw_files("score_expansion.{variant}"),
    output:
        layout.scores("{variant}", "{seed}", "expansion"),
    log:
        layout.log("score_expansion/{variant}.seed{seed}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        step("seed")
