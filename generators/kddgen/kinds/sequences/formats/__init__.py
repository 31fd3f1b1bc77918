"""The formats of sequences."""

from kddgen.kinds.sequences.formats import parquet, text

FORMATS = {"txt": text.SPMF, "spade": text.SPADE, "lines": text.LINES, "parquet": parquet.FORMAT}
