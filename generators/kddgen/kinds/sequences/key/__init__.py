"""The exact frequent, closed and maximal sequential patterns."""
