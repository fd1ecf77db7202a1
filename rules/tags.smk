# Thesis section 10.1: universal POS tags from Stanza, once for all variants.

from interlingua.text.tagging_steps import AlignTags, FetchTagger, Tag, TagReferences, TrainTagger


rule fetch_tagger:
    """Stanza's pretrained tagger, so that no later job needs the network."""
    input:
        waits_for(FetchTagger),
    output:
        stamp(FetchTagger),
    log:
        log_of(FetchTagger),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        command(FetchTagger)


rule train_tagger:
    """A small Stanza tagger from treebanks, and its accuracy on another."""
    input:
        waits_for(TrainTagger),
    output:
        stamp(TrainTagger),
    log:
        log_of(TrainTagger),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        command(TrainTagger)


rule tag:
    """One shard of a language's training and validation sentences."""
    input:
        waits_for(Tag),
    output:
        stamp(Tag),
    log:
        log_of(Tag),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=240,
    params:
        gpus=gpus,
    shell:
        command(Tag, ON_DEVICE)


rule align_tags:
    """Each subword takes its word's tag."""
    input:
        waits_for(AlignTags),
    output:
        stamp(AlignTags),
    log:
        log_of(AlignTags),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=20,
    shell:
        command(AlignTags)


rule tag_references:
    """The tags that heads and probes are scored against."""
    input:
        waits_for(TagReferences),
    output:
        stamp(TagReferences),
    log:
        log_of(TagReferences),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        command(TagReferences, ON_DEVICE)
