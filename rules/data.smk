# Thesis section 10.3: from downloads to clean bitexts.


rule write_settings:
    """One step's slice of the config, fixed before its job is queued."""
    output:
        layout.settings("{name}"),
    log:
        layout.log("write_settings/{name}"),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=100,
        runtime=1,
    params:
        text=settings_text,
    shell:
        "printf '%s\\n' {params.text:q} > {output:q} 2> {log:q}"


rule fetch:
    """A file that is already there is used as it is."""
    output:
        file="{file}",
    log:
        "data/.logs/{file}.log",
    wildcard_constraints:
        file="|".join(map(re.escape, plan.downloads)) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=120,
    params:
        options=download_options,
    shell:
        command("fetch {params.options:q} {output.file:q}")


rule synthesize:
    """The built-in corpus of the demo."""
    output:
        synthetic.PATHS,
    log:
        "data/.logs/synthesize.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    params:
        code=code_fingerprint("corpus.synthetic"),
    shell:
        command(f"synthesize {synthetic.FOLDER}")


rule make_sets:
    """Validation and test sets: read, or held out from the corpora."""
    input:
        settings=layout.settings("make_sets"),
        raw=raw_files("make_sets"),
    output:
        references(),
        layout.reserve,
    log:
        layout.log("make_sets"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    shell:
        step()


rule clean:
    """Drop and count bad pairs, number distinct sentences, derive missing pairs through the pivot."""
    input:
        settings=layout.settings("clean"),
        raw=raw_files("clean"),
        excluded=rules.make_sets.output,
    output:
        [layout.sentences(lang) for lang in plan.languages],
        layout.pairs,
        layout.cleaning,
    log:
        layout.log("clean"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=120,
    shell:
        step()
