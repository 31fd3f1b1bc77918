"""Sequences as a kind of data: rows of elements, each of which is a set of items."""
