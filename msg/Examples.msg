# What perception made of a Like. From now on it looks for those things.
string id
Example[] examples
string error                # If not empty, why it cannot.
