"""The machine that a job runs on: its cards, the torch that they need, and whether it can train."""
