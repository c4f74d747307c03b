# One particular thing, as photos show it.
string name
string kind                 # What it is, such as "cup". May be empty.
sensor_msgs/CompressedImage[] photos
