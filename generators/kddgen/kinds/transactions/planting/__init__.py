"""Itemsets and rules with exact counts, planted in any generator's rows.

`placing` is the way in. An entry with items of its own is a `single`. Entries that have none form a
`tangle`, whose `demands` are met by `fitting` a table and `rounding` it on a `tableau`.
"""
