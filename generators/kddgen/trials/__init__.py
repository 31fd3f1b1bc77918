"""Runs a user's miner or clusterer, and judges it against the truth."""
