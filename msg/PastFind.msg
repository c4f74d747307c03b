# Where a search found a thing of this label.
string label
geometry_msgs/Point position
string seen_as              # What the detector called the thing, if the label is a name. May be empty.
