# Every built-in variant. Lay it over any experiment.
variants: [baseline, pos_individual, pos_shared, aligned, universal, rnn]
