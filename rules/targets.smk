# A name for each stage and each evaluation, as in `snakemake bleu`; and for each file on the command line.

from interlingua.evaluations import evaluation_types
from interlingua.experiment import STAGES

FILES = {word.rpartition("=")[2] if word.startswith("-") else word for word in sys.argv[1:]}


for target in [*STAGES, *evaluation_types(), *filter(this_run.names_a_file, FILES)]:

    rule:
        name:
            target
        input:
            makes(target),
