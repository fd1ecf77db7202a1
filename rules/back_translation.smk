# A corpus that a model makes from monolingual text.

from interlingua.corpus.back_translation import BackTranslate, BinarizeBackTranslation, JoinBackTranslation


rule back_translate:
    """Translate one shard of the monolingual text back into the source language."""
    input:
        waits_for(BackTranslate),
    output:
        stamp(BackTranslate),
    log:
        log_of(BackTranslate),
    priority: 1
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=6000,
        runtime=720,
    params:
        gpus=gpus,
    shell:
        command(BackTranslate, ON_DEVICE)


rule join_back_translation:
    """The shards and their monolingual text, as two line-aligned files."""
    input:
        waits_for(JoinBackTranslation),
    output:
        stamp(JoinBackTranslation),
    log:
        log_of(JoinBackTranslation),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        command(JoinBackTranslation)


rule binarize_back_translation:
    """Their subword ids, for the variants that add this corpus."""
    input:
        waits_for(BinarizeBackTranslation),
    output:
        stamp(BinarizeBackTranslation),
    log:
        log_of(BinarizeBackTranslation),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=240,
    shell:
        command(BinarizeBackTranslation)
