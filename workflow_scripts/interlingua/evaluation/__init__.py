"""Measurements of a trained model; each writes rows of the metrics table."""
