"""Runs a function or a command under a time limit. `check` and `evaluate` share it."""
