"""What the Snakemake rules need: each step's settings, its runner and its records."""
