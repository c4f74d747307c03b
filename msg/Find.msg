# What came of one of the things that a search was for.
string text                 # Its label or description.
bool found
geometry_msgs/PointStamped position  # If it was found.
float64 confidence          # Of the find or, without one, that it would have been seen if it were visible.
