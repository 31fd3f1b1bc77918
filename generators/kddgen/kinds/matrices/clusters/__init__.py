"""Places subspace clusters in a matrix and fills their cells, over any background."""
