"""Plans, the pool that makes their blocks, and the records of a kind and a generator."""
