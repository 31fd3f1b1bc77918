"""Looks for the smallest data on which a miner is wrong."""
