"""The generators. Each turns its recipe into a plan of one kind of data."""
