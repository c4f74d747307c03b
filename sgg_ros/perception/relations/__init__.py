"""Relation models, a file each."""
