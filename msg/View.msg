# A local graph with its pose.
std_msgs/Header header      # The image's stamp and the map's frame.
geometry_msgs/Transform map_from_camera
LocalSceneGraph graph
