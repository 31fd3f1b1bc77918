"""IBM's sequence process (Agrawal and Srikant, "Mining sequential patterns", 1995)."""
