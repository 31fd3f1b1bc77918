"""Tables whose columns have names, and cells that may be whole, categorical or missing."""
