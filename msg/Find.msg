# What came of one of the things that a search was for.
string text                 # Its label or description.
bool found
geometry_msgs/PointStamped position  # If it was found.
float64 confidence          # Of the find or, without one, that it would have been found if it lay in the open.
NearMiss[] near_misses      # Without a find, the surest first.
