"""The formats of matrices."""

from kddgen.kinds.matrices.formats import arff, csv, npz, parquet

FORMATS = {"csv": csv.FORMAT, "npz": npz.FORMAT, "parquet": parquet.FORMAT, "arff": arff.FORMAT}
