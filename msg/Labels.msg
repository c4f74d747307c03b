# What the detector can name.
string[] labels
