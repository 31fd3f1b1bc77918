"""Transactions as a kind of data: what their generators make and their formats write."""
