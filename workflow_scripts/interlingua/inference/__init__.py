"""Translating and encoding with a model folder."""
