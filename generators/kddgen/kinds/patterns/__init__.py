"""What mining itemsets and mining sequences share: answer keys, and scores against them.

A kind of data implements `Database`. Thresholds, limits, order, formats and scores are all here.
"""
