"""`sgg-ros bench`: each part beside its peer, in one run (docs/performance.md)."""
