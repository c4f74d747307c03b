# Something like the thing sought that was seen, but is not a find.
geometry_msgs/PointStamped position
float64 confidence          # That it has the right label.
string reason               # Such as "its room has no name yet".
