"""Batches, losses, the update, and the resumable loop around it."""
