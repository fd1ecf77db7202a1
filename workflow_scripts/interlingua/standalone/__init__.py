"""Measuring and comparing without a config or Snakemake."""
