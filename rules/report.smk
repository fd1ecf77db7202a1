# The metrics table and all that is drawn from result files.


rule metrics:
    """Every score in one long table."""
    input:
        settings=layout.settings("metrics"),
        scores=outline.score_files(layout),
    output:
        layout.metrics,
    log:
        layout.log("metrics"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        step()


rule table:
    """One table, as Markdown, LaTeX and CSV."""
    input:
        settings=layout.settings("table.{name}"),
        results=lambda wildcards: outline.inputs(layout, "table", wildcards.name),
    output:
        [layout.table("{name}", suffix) for suffix in TABLE_FORMATS],
    log:
        layout.log("table/{name}"),
    wildcard_constraints:
        name="|".join(outline.tables),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        step()


rule tables:
    """All tables from the results that are on disk. With no results as input, it can start no training."""
    input:
        settings=layout.settings("tables"),
    log:
        layout.log("tables"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        "python -m interlingua step {input.settings:q} 2>&1 | tee {log:q} >&2"


rule figure:
    """One figure, as PNG and PDF."""
    input:
        settings=layout.settings("figure.{name}"),
        results=lambda wildcards: outline.inputs(layout, "figure", wildcards.name),
    output:
        [layout.figure("{name}", suffix) for suffix in FIGURE_FORMATS],
    log:
        layout.log("figure/{name}"),
    wildcard_constraints:
        name="|".join(outline.figures) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        step()


rule page:
    """One offline page with every table and figure."""
    input:
        settings=layout.settings("page"),
        metrics=layout.metrics,
        tables=table_files(),
        figures=figure_files(),
        models=[layout.model(*model) for model in models()],
    output:
        layout.report,
    log:
        layout.log("page"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        step()


rule explorer:
    """One offline page to explore every variant's maps."""
    input:
        settings=layout.settings("explorer"),
        maps=maps(),
        tags=reference_tags(plan.encoded(plan.tests[0]), plan.tests[0]) if plan.uses_tags else [],
    output:
        layout.explorer,
    log:
        layout.log("explorer"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=5,
    shell:
        step()
