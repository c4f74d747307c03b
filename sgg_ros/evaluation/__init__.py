"""Scoring against simulator truth, and benchmarks."""
