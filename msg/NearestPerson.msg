# How near the robot is to the people whom it has lately seen. This is no certified safety function.
uint8 UNKNOWN=0             # There are no fresh frames, or no pose.
uint8 LOW=1                 # No one is known to be within people.caution_m.
uint8 MEDIUM=2
uint8 HIGH=3                # Someone is within people.clearance_m.

std_msgs/Header header      # The stamp of the robot's pose, and the map's frame.
uint8 risk
float64 distance_m          # In plan, from the robot's rim to the person's box. Infinite with no one; NaN if UNKNOWN.
geometry_msgs/Point position  # The middle of that box, if the distance is finite.
