"""Turns a table into a `table_twin` recipe, and reports how alike the two are."""
