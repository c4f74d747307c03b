"""Priors over where a target is kept, a file each."""
