# Alternately frozen encoders and decoders (Escolano et al., 2020). Lay it over a four-language experiment.
# Listing the directions in another order makes the baseline a new training too.
directions: [en-de, fr-de, es-de, de-en, fr-en, es-en, en-fr, es-fr, de-fr, de-es, en-es, fr-es]
variants: [baseline, frozen, frozen_adaptive]
definitions:
  frozen:
    training:
      freeze: [n-f, n-n, f-n, f-n, n-f, n-n, f-n, n-f, n-n, n-f, n-n, f-n]
  frozen_adaptive: {training: {freeze: adaptive}}
