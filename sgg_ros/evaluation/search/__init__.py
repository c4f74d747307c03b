"""Planners compared on paired, seeded episodes (docs/evaluating.md)."""
