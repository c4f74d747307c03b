"""Solvers of the search POMDP, a file each."""
