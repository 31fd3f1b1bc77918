"""Subspace clusters (Beer, Schüler and Seidl, "A Generator for Subspace Clusters", 2019)."""
