"""Files that are made as they are read, and what the formats of all kinds share."""
