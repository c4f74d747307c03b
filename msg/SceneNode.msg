int64 id                    # Kept for as long as the node lives.
string layer
string label
geometry_msgs/Point position  # The centre and sides of a box along the map's axes, in metres.
geometry_msgs/Vector3 size
float64 confidence
float64 last_seen_s         # On the camera's clock.
Attribute[] attributes
float64 uncertainty_m       # A standard deviation of the position.
float64[] outline           # x, y, x, y... of the corners of a room or surface.
float64[] approach          # Empty, or the x, y and yaw from which a camera has seen an object best.
