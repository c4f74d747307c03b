"""The object layer: tracking things from one view to the next. `tracker.py` has the algorithm."""
