"""What Snakemake runs: typed steps, and what follows from them. It knows no evaluation and no table."""
