from snakemake.utils import min_version

min_version("9.0")


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/text.smk"
include: "rules/tags.smk"
include: "rules/training.smk"
include: "rules/evaluation.smk"
include: "rules/applications.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


onstart:
    begin_run(plan)


onsuccess:
    end_run(plan, succeeded=True)


onerror:
    end_run(plan, succeeded=False)


rule all:
    default_target: True
    input:
        pages(),
        # Listed so that any one of them is remade when it is deleted.
        layout.metrics,
        table_files(),
        figure_files(),
        maps(),
        outline.score_files(layout),
        all_translations(),
        rules.models.input,
