"""Planners compared on paired, seeded episodes (docs/suites.md)."""
