# Thesis section 10.3: tokens, truecasing and subwords.

from interlingua.text.steps import Binarize, GroupVocabulary, JointVocabulary, Tokenize, Vocabulary


rule tokenize:
    """Each distinct sentence as tokens: reversibly, or by Moses."""
    input:
        waits_for(Tokenize),
    output:
        stamp(Tokenize),
    log:
        log_of(Tokenize),
    priority: 2
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        command(Tokenize)


rule vocabulary:
    """The truecaser and the BPE model, from training text alone."""
    input:
        waits_for(Vocabulary),
    output:
        stamp(Vocabulary),
    log:
        log_of(Vocabulary),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        command(Vocabulary)


rule joint_vocabulary:
    """One BPE model for all languages, with their target tags: for `universal` and `rnn`."""
    input:
        waits_for(JointVocabulary),
    output:
        stamp(JointVocabulary),
    log:
        log_of(JointVocabulary),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    shell:
        command(JointVocabulary)


rule group_vocabulary:
    """One BPE model for a group of languages that share their embeddings."""
    input:
        waits_for(GroupVocabulary),
    output:
        stamp(GroupVocabulary),
    log:
        log_of(GroupVocabulary),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    shell:
        command(GroupVocabulary)


rule binarize:
    """Subword ids, in arrays that training maps into memory."""
    input:
        waits_for(Binarize),
    output:
        stamp(Binarize),
    log:
        log_of(Binarize),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        command(Binarize)
