"""The formats of matrices."""

from kddgen.kinds.matrices.formats import arff, csv, npz, parquet
from kddgen.kinds.matrices.formats.memberships import as_csv, as_npy, as_parquet, with_memberships

FORMATS = {
    "csv": with_memberships(csv.FORMAT, as_csv),
    "npz": with_memberships(npz.FORMAT, as_npy),
    "parquet": with_memberships(parquet.FORMAT, as_parquet),
    "arff": arff.FORMAT,
}
