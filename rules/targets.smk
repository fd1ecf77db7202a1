# A name for each stage: `snakemake bleu`.


rule download:
    input:
        needed_downloads(),


rule corpus:
    input:
        layout.pairs,


rule arrays:
    input:
        [layout.array(lang, "ids") for lang in plan.languages],


rule tags:
    input:
        [layout.array(lang, "tags") for lang in plan.languages],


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


rule figures:
    input:
        figure_files(),


rule report:
    input:
        pages(),
