"""Itemsets and rules with exact counts, planted in any generator's rows."""
