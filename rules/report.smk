# The metrics table and all that is drawn from result files.

from interlingua.evaluations.umap import Explorer
from interlingua.report.steps import Figure, Metrics, Page, Table, Tables

# A table holds every model's score file of a test set, and those grow with the number of directions.
SCORES_MB = len(this_run.plan.models) * len(this_run.config.languages) ** 2 // 40


rule metrics:
    """Every score in one long table."""
    input:
        waits_for(Metrics),
    output:
        stamp(Metrics),
    log:
        log_of(Metrics),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500 + SCORES_MB,
        runtime=5,
    shell:
        command(Metrics)


rule table:
    """One table, as Markdown, LaTeX and CSV."""
    input:
        waits_for(Table),
    output:
        stamp(Table),
    log:
        log_of(Table),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500 + SCORES_MB,
        runtime=5,
    shell:
        command(Table)


rule tables:
    """All tables from the results on disk. It starts no other job, and comes after those of other targets."""
    input:
        waits_for(Tables),
    output:
        stamp(Tables),
    log:
        log_of(Tables),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500 + SCORES_MB,
        runtime=5,
    shell:
        command(Tables)


rule figure:
    """One figure, as PNG and PDF."""
    input:
        waits_for(Figure),
    output:
        stamp(Figure),
    log:
        log_of(Figure),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000 + SCORES_MB,
        runtime=5,
    shell:
        command(Figure)


rule page:
    """One offline page with every table and figure."""
    input:
        waits_for(Page),
    output:
        stamp(Page),
    log:
        log_of(Page),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000 + SCORES_MB,
        runtime=5,
    shell:
        command(Page)


rule explorer:
    """One offline page to explore every variant's maps."""
    input:
        waits_for(Explorer),
    output:
        stamp(Explorer),
    log:
        log_of(Explorer),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=5,
    shell:
        command(Explorer)
