"""Scores a subspace clustering against the truth."""
