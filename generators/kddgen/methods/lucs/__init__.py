"""The LUCS-KDD data generator (Frans Coenen, University of Liverpool, version 3.2)."""
