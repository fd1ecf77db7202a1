# How much the POS loss should count; pos_shared has weight 1. Lay it over any experiment.
variants: [baseline, pos_weight_003, pos_weight_01, pos_weight_03, pos_shared]
definitions:
  pos_weight_003: {model: {pos_head: shared}, training: {pos_weight: 0.03}}
  pos_weight_01: {model: {pos_head: shared}, training: {pos_weight: 0.1}}
  pos_weight_03: {model: {pos_head: shared}, training: {pos_weight: 0.3}}
