# Thesis section 10.3: from downloads to clean bitexts.

from interlingua.corpus.steps import Clean, Fetch, FetchMtdata, MakeSets, Synthesize


rule fetch:
    """A file that is already there is used as it is."""
    input:
        waits_for(Fetch),
    output:
        stamp(Fetch),
    log:
        log_of(Fetch),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=120,
    shell:
        command(Fetch)


rule fetch_mtdata:
    """A public corpus, by its mtdata id."""
    input:
        waits_for(FetchMtdata),
    output:
        stamp(FetchMtdata),
    log:
        log_of(FetchMtdata),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=120,
    shell:
        command(FetchMtdata)


rule synthesize:
    """The built-in corpus of the demo."""
    input:
        waits_for(Synthesize),
    output:
        stamp(Synthesize),
    log:
        log_of(Synthesize),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        command(Synthesize)


rule make_sets:
    """Validation and test sets: read, or held out from the corpora."""
    input:
        waits_for(MakeSets),
    output:
        stamp(MakeSets),
    log:
        log_of(MakeSets),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    shell:
        command(MakeSets)


rule clean:
    """Drop and count bad pairs, number distinct sentences, derive missing pairs through the pivot."""
    input:
        waits_for(Clean),
    output:
        stamp(Clean),
    log:
        log_of(Clean),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=120,
    shell:
        command(Clean)
