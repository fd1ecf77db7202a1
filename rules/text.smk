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
        vocabularies(OWN, ["{lang}"]),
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


rule joint_vocabulary:
    """One BPE model for all languages, with their target tags: for `universal` and `rnn`."""
    input:
        settings=layout.settings("joint_vocabulary"),
        tokens=[layout.tokens(lang) for lang in plan.languages],
        pairs=layout.pairs,
    output:
        vocabularies(JOINT, plan.languages),
    log:
        layout.log("joint_vocabulary"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    shell:
        step()


rule binarize:
    """Subword ids, in arrays that training maps into memory."""
    input:
        settings=layout.settings("binarize"),
        tokens=layout.tokens("{lang}"),
        vocabulary=vocabularies("{vocabulary}", ["{lang}"]),
    output:
        layout.using("{vocabulary}").array("{lang}", "ids"),
        layout.using("{vocabulary}").array("{lang}", "offsets"),
    log:
        layout.log("binarize/{vocabulary}.{lang}"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        step("lang", "vocabulary")
