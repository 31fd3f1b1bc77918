"""Scores and times algorithms on every dataset of a batch."""
