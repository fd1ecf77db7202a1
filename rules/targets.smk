# A name for each stage: `snakemake bleu`.


rule download:
    input:
        needed_downloads(),


rule corpus:
    input:
        layout.pairs,


rule arrays:
    input:
        arrays(plan.variants, "ids"),


rule tags:
    input:
        arrays(plan.variants, "tags"),


rule models:
    input:
        [layout.model(*model) for model in models()],


rule bleu:
    input:
        scores("bleu"),
        all_translations(),


rule pos:
    input:
        scores("pos"),


rule pos_probe:
    input:
        scores("pos_probe"),


rule retrieval:
    input:
        scores("retrieval"),


rule xnli:
    input:
        scores("xnli"),


rule gender:
    input:
        scores("gender"),


rule umap:
    input:
        maps(),


rule sts:
    input:
        application("sts", "a track in trained languages"),


rule mining:
    input:
        application("mining", "a pair of trained languages"),


rule online:
    input:
        application("online", "documents, in languages that are trained both ways"),


rule expansion:
    input:
        application("expansion", "a direction between trained languages"),


rule figures:
    input:
        figure_files(),


rule report:
    input:
        pages(),
