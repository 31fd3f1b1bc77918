"""The miner behind the keys of transactions.

It searches depth first, adding to an itemset only items that come earlier in its parent's list.
A level of the search holds its rows as lists of items while they are sparse (as LCM does), and as
a bitset for each item once they are dense (as Eclat does).
"""
