# Thesis section 10.4.
# Priorities put trainings, and the quick steps that they wait for, ahead of other jobs.

from interlingua.training.steps import Train


rule train:
    """Train or resume one variant, or find its finished model again."""
    input:
        waits_for(Train),
    output:
        stamp(Train),
    log:
        log_of(Train),
    priority: 1
    conda:
        ENVIRONMENT
    threads: this_run.config.compute.training_threads
    resources:
        gpu=a_gpu_under_slurm,
        mem_mb=training_memory,
        runtime=1440,
        tasks=a_task_on_each_node,
        mpi=own_step_on_several_nodes,
    params:
        gpus=gpus,
        nodes=nodes,
        compute=compute,
    shell:
        command(Train, AS_TRAINING + " --nodes {params.nodes}")
