# Everything fused so far.
std_msgs/Header header      # The stamp of the last image fused, and the map's frame.
SceneNode[] nodes
Relation[] relations
PastFind[] finds            # The oldest first.
