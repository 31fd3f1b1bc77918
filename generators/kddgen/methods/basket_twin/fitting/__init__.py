"""From real baskets to a model, and a report on how well it does.

`fit` is the way in. After `reading`, `learning` takes the steps: `growing` the trees, a `census` of
their leaves, the `chances` that it gives, their `breadth`, and their `calibration` on drawn rows.
"""
