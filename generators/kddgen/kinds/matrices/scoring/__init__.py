"""Scores a subspace clustering against the truth.

`reading` and `forms` take a result as an algorithm gave it, `found` holds it against the dataset's
shape, `overlap` counts what it shares with the truth, and `measures` turns that into scores.
"""
