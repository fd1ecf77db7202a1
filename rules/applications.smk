# The slides: similarity, parallel sentences, on-line training and query expansion.

from interlingua.evaluations.expansion import FitReranker, ScoreExpansion
from interlingua.evaluations.mining import MiningSets, ScoreMining
from interlingua.evaluations.online import ScoreOnline, TrainOnline
from interlingua.evaluations.shared_steps import FetchEncoder
from interlingua.evaluations.sts import ScoreEncoder, ScoreSts, StsPairs


rule sts_pairs:
    """The STS pairs that training did not see."""
    input:
        waits_for(StsPairs),
    output:
        stamp(StsPairs),
    log:
        log_of(StsPairs),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=30,
    shell:
        command(StsPairs)


rule score_sts:
    """Correlation with the gold scores, of the model, its word embeddings and its snapshots."""
    input:
        waits_for(ScoreSts),
    output:
        stamp(ScoreSts),
    log:
        log_of(ScoreSts),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        command(ScoreSts, ON_DEVICE)


rule fetch_encoder:
    """A Hugging Face model, so that no later job needs the network."""
    input:
        waits_for(FetchEncoder),
    output:
        stamp(FetchEncoder),
    log:
        log_of(FetchEncoder),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    shell:
        command(FetchEncoder)


rule score_encoder:
    """The same pairs, by a Hugging Face encoder."""
    input:
        waits_for(ScoreEncoder),
    output:
        stamp(ScoreEncoder),
    log:
        log_of(ScoreEncoder),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        command(ScoreEncoder, ON_DEVICE)


rule mining_sets:
    """A pair's development and test collections: from BUCC's files, or from the reserved rows."""
    input:
        waits_for(MiningSets),
    output:
        stamp(MiningSets),
    log:
        log_of(MiningSets),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=30,
    shell:
        command(MiningSets)


rule score_mining:
    """Mining by ratio margin, and the balanced classification."""
    input:
        waits_for(ScoreMining),
    output:
        stamp(ScoreMining),
    log:
        log_of(ScoreMining),
    conda:
        ENVIRONMENT
    threads: this_run.config.compute.training_threads
    resources:
        mem_mb=16000,
        runtime=720,
    params:
        gpus=gpus,
    shell:
        command(ScoreMining, ON_DEVICE)


rule train_online:
    """Select pairs from linked documents, train on them, repeat. It resumes as any training does."""
    input:
        waits_for(TrainOnline),
    output:
        stamp(TrainOnline),
    log:
        log_of(TrainOnline),
    conda:
        ENVIRONMENT
    threads: this_run.config.compute.training_threads
    resources:
        gpu=a_gpu_under_slurm,
        mem_mb=32000,
        runtime=1440,
    params:
        gpus=gpus,
        compute=compute,
    shell:
        command(TrainOnline, AS_TRAINING)


rule score_online:
    """Accepted pairs and their precision by epoch; BLEU before and after."""
    input:
        waits_for(ScoreOnline),
    output:
        stamp(ScoreOnline),
    log:
        log_of(ScoreOnline),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=240,
    params:
        gpus=gpus,
    shell:
        command(ScoreOnline, ON_DEVICE)


rule fit_reranker:
    """Word vectors, their maps and the reranker, for `interlingua expand --reranker`."""
    input:
        waits_for(FitReranker),
    output:
        stamp(FitReranker),
    log:
        log_of(FitReranker),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    params:
        gpus=gpus,
    shell:
        command(FitReranker, ON_DEVICE)


rule score_expansion:
    """P@1 and P@5 on the test lexicons, for the reranker and the simpler methods."""
    input:
        waits_for(ScoreExpansion),
    output:
        stamp(ScoreExpansion),
    log:
        log_of(ScoreExpansion),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        command(ScoreExpansion)
