"""Runs a kernel's own source in Python, with the arithmetic that numba gives it.

Signed integers are Python's, and unsigned ones are numpy's uint64. numba widens every integer to
64 bits before it computes, so narrower ones exist only inside arrays.
"""
