"""The formats of transactions."""

from kddgen.kinds.transactions.formats import flags, npz, parquet, txt

FORMATS = {
    "txt": txt.FORMAT,
    "csv": flags.CSV_FORMAT,
    "arff": flags.ARFF_FORMAT,
    "npz": npz.FORMAT,
    "parquet": parquet.FORMAT,
}
