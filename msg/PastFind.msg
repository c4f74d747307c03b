# Where a search found a thing of this label.
string label
geometry_msgs/Point position
