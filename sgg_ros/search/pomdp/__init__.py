"""The search as a POMDP: its observation model, and the problem that a solver gets at each decision."""
