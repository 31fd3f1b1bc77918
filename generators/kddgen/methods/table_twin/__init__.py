"""`table_twin`: rows like those of a user's table, from a model that is fitted to it."""
