from snakemake.utils import min_version

min_version("9.0")


include: "rules/common.smk"
include: "rules/cluster.smk"
include: "rules/data.smk"
include: "rules/text.smk"
include: "rules/tags.smk"
include: "rules/training.smk"
include: "rules/back_translation.smk"
include: "rules/evaluation.smk"
include: "rules/applications.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


onstart:
    begin(log)


onsuccess:
    end(succeeded=True)


onerror:
    end(succeeded=False)


rule all:
    default_target: True
    input:
        makes("all"),
