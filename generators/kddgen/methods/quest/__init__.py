"""The IBM Quest process (Agrawal and Srikant, "Fast algorithms for mining association rules")."""
