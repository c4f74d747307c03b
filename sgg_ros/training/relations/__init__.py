"""Training relation models: a file for each data set, and the trainer."""
