# Thesis chapter IV: translation (11), inference (12), maps (13) and gender (14).

from interlingua.evaluations.bleu import ScoreBleu
from interlingua.evaluations.bleu.translation import Translate
from interlingua.evaluations.erasure import ScoreErasure
from interlingua.evaluations.gender import ScoreGender
from interlingua.evaluations.layers import ScoreLayers
from interlingua.evaluations.own import ScoreOwn
from interlingua.evaluations.pos import ScorePos
from interlingua.evaluations.pos_probe import ScorePosProbe
from interlingua.evaluations.retrieval import ScoreRetrieval
from interlingua.evaluations.shared_steps import Encode
from interlingua.evaluations.umap import Project
from interlingua.evaluations.xnli import ScoreXnli

TARGETS = len(this_run.config.languages) - 1
DIRECTIONS = TARGETS * (TARGETS + 1)


rule translate:
    """Beam search over one test set, from one language into all others. If killed, it keeps what it finished."""
    input:
        waits_for(Translate),
    output:
        stamp(Translate),
    log:
        log_of(Translate),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=min(120 * TARGETS, 1440),
    params:
        gpus=gpus,
    shell:
        command(Translate, ON_DEVICE)


rule score_bleu:
    """BLEU and chrF of all directions; of zero-shot ones also through a pivot, and their off-target rate."""
    input:
        waits_for(ScoreBleu),
    output:
        stamp(ScoreBleu),
    log:
        log_of(ScoreBleu),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=20 + DIRECTIONS // 4,
    shell:
        command(ScoreBleu)


rule encode:
    """Sentence vectors, word vectors and predicted tags of one test set."""
    input:
        waits_for(Encode),
    output:
        stamp(Encode),
    log:
        log_of(Encode),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        command(Encode, ON_DEVICE)


rule score_pos:
    """Each head's agreement with the tagger."""
    input:
        waits_for(ScorePos),
    output:
        stamp(ScorePos),
    log:
        log_of(ScorePos),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        command(ScorePos)


rule score_pos_probe:
    """A linear POS probe on the frozen encoder, with or without a head."""
    input:
        waits_for(ScorePosProbe),
    output:
        stamp(ScorePosProbe),
    log:
        log_of(ScorePosProbe),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=30,
    shell:
        command(ScorePosProbe)


rule score_retrieval:
    """How often a sentence's nearest neighbour is not its translation."""
    input:
        waits_for(ScoreRetrieval),
    output:
        stamp(ScoreRetrieval),
    log:
        log_of(ScoreRetrieval),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=5 + DIRECTIONS // 200,
    shell:
        command(ScoreRetrieval)


rule score_layers:
    """xsim, ANC, CKA and two probes at each encoder layer."""
    input:
        waits_for(ScoreLayers),
    output:
        stamp(ScoreLayers),
    log:
        log_of(ScoreLayers),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=12000,
        runtime=60 + DIRECTIONS // 10,
    shell:
        command(ScoreLayers)


rule score_erasure:
    """Retrieval and BLEU after language or POS is erased from the states."""
    input:
        waits_for(ScoreErasure),
    output:
        stamp(ScoreErasure),
    log:
        log_of(ScoreErasure),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=480,
    params:
        gpus=gpus,
    shell:
        command(ScoreErasure, ON_DEVICE)


rule score_own:
    """A user's own evaluation."""
    input:
        waits_for(ScoreOwn),
    output:
        stamp(ScoreOwn),
    log:
        log_of(ScoreOwn),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=240,
    params:
        gpus=gpus,
    shell:
        command(ScoreOwn, ON_DEVICE)


rule score_xnli:
    """An English classifier on frozen encoders, tested in each language."""
    input:
        waits_for(ScoreXnli),
    output:
        stamp(ScoreXnli),
    log:
        log_of(ScoreXnli),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=12000,
        runtime=480,
    params:
        gpus=gpus,
    shell:
        command(ScoreXnli, ON_DEVICE)


rule score_gender:
    """The SVM probe on determiners and professions."""
    input:
        waits_for(ScoreGender),
    output:
        stamp(ScoreGender),
    log:
        log_of(ScoreGender),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=6000,
        runtime=60,
    params:
        gpus=gpus,
    shell:
        command(ScoreGender, ON_DEVICE)


rule project:
    """UMAP maps of the first seed's sentences, words and decoder layers, on the first test set."""
    input:
        waits_for(Project),
    output:
        stamp(Project),
    log:
        log_of(Project),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=8000,
        runtime=120,
    shell:
        command(Project)
