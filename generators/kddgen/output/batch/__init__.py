"""Batch mode: one recipe, swept over ranges of its numeric fields."""
