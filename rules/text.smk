# Thesis section 10.3: Moses, truecasing and subwords.


rule tokenize:
    """Moses punctuation normalisation and tokenisation of each distinct sentence."""
    input:
        settings=layout.settings("tokenize"),
        sentences=layout.sentences("{lang}"),
    output:
        layout.tokens("{lang}"),
    log:
        layout.log("tokenize/{lang}"),
    priority: 2
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        step("lang")


rule vocabulary:
    """The truecaser and the BPE model, from training text alone."""
    input:
        settings=layout.settings("vocabulary"),
        tokens=layout.tokens("{lang}"),
        pairs=layout.pairs,
        base=base_model(),
    output:
        layout.truecaser("{lang}"),
        layout.subwords("{lang}"),
    log:
        layout.log("vocabulary/{lang}"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        step("lang")


rule binarize:
    """Subword ids, in arrays that training maps into memory."""
    input:
        settings=layout.settings("binarize"),
        tokens=layout.tokens("{lang}"),
        vocabulary=rules.vocabulary.output,
    output:
        layout.array("{lang}", "ids"),
        layout.array("{lang}", "offsets"),
    log:
        layout.log("binarize/{lang}"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        step("lang")
