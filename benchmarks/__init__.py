"""Peers and us, side by side. `make benchmark` runs all measures."""
