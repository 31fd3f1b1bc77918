"""The formats of transactions."""

from kddgen.kinds.transactions.formats import flags, lines, npz, parquet, txt

FORMATS = {
    "txt": txt.FORMAT,
    "csv": flags.CSV_FORMAT,
    "arff": flags.ARFF_FORMAT,
    "lines": lines.FORMAT,
    "npz": npz.FORMAT,
    "parquet": parquet.FORMAT,
}
