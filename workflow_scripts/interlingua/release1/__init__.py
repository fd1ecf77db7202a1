"""Reading the results folders of release 0.1, which have no lineage files."""
