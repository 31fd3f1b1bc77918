"""Baskets like those of a real file, from a model that was fitted to it."""
