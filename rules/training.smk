# Thesis section 10.4. The state lies in results/<experiment>/state, where Snakemake cannot delete it.
# Priorities put trainings, and the quick steps that they wait for, ahead of other jobs.


rule train:
    """Train or resume one variant, or find its finished model again."""
    input:
        settings=layout.settings("train.{variant}"),
        prepared=prepared,
        pairs=layout.pairs,
        base=base_model(),
    output:
        directory(layout.model("{variant}", "{seed}")),
    log:
        layout.log("train/{variant}.seed{seed}"),
    priority: 1
    conda:
        ENVIRONMENT
    threads: experiment.compute.training_threads
    resources:
        mem_mb=32000,
        runtime=1440,
    params:
        gpus=gpus,
        compute=compute,
    shell:
        step("seed", options=AS_TRAINING)
