"""Reads what miners return, as objects or as text, into claims."""
