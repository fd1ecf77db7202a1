# Thesis section 10.1: universal POS tags from Stanza, once for all variants.


rule fetch_tagger:
    """Stanza's pretrained tagger, so that no later job needs the network."""
    output:
        directory("data/stanza/{lang}/{package}"),
    log:
        "data/.logs/stanza/{lang}/{package}.log",
    wildcard_constraints:
        package=r"[\w-]+",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        command("fetch-tagger {wildcards.lang} {output:q}")


rule train_tagger:
    """A small Stanza tagger from treebanks, and its accuracy on another."""
    input:
        settings=layout.settings("train_tagger.{lang}"),
        raw=raw_files("train_tagger.{lang}"),
    output:
        layout.tagger("{lang}"),
        layout.tagger_score("{lang}"),
    log:
        layout.log("train_tagger/{lang}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        step("lang")


rule tag:
    """One shard of a language's training and validation sentences."""
    input:
        settings=layout.settings("tag.{lang}"),
        tokens=layout.tokens("{lang}"),
        tagger=lambda wildcards: plan.tagger(wildcards.lang),
    output:
        layout.word_tags("{lang}", "shard{shard}"),
    log:
        layout.log("tag/{lang}.{shard}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=240,
    params:
        gpus=gpus,
    shell:
        step("shard", options=ON_DEVICE)


rule align_tags:
    """Each subword takes its word's tag."""
    input:
        settings=layout.settings("align_tags"),
        shards=[layout.word_tags("{lang}", f"shard{shard}") for shard in range(experiment.tagger.shards)],
        ids=layout.using("{vocabulary}").array("{lang}", "ids"),
        subwords=layout.using("{vocabulary}").subwords("{lang}"),
    output:
        layout.using("{vocabulary}").array("{lang}", "tags"),
    log:
        layout.log("align_tags/{vocabulary}.{lang}"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=20,
    shell:
        step("lang", "vocabulary")


rule tag_references:
    """The tags that heads and probes are scored against."""
    input:
        settings=layout.settings("tag_references.{lang}"),
        references=references(),
        tagger=lambda wildcards: plan.tagger(wildcards.lang),
    output:
        reference_tags(["{lang}"], *plan.datasets),
    log:
        layout.log("tag_references/{lang}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        step(options=ON_DEVICE)
