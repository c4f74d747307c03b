# What one frame shows, without the frame.
std_msgs/Header header      # That of the colour image.

# The pinhole camera, in pixels.
uint32 width
uint32 height
float64 fx
float64 fy
float64 cx
float64 cy

LocalObject[] objects
Relation[] relations

# The same view as a coarse grid of depths in metres, row by row, 80 columns wide.
# NaN where unmeasured; empty without depth.
float32[] depth

bool is_blank               # The colour image was too dark or too even to show anything.
