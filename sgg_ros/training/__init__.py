"""Data sets, and the commands that make the shipped models from them."""
