"""The names that more than one node, or the launch file, must agree on. All are relative."""

COLOR = "camera/color/image_raw"
CAMERA_INFO = "camera/color/camera_info"
DEPTH = "camera/depth/image_raw"
MAP = "map"
TRAJECTORY = "trajectory"
TF = "tf"
TF_STATIC = "tf_static"
CLOCK = "clock"

LABELS = "sgg/labels"
LOCAL_GRAPH = "sgg/local_graph"
GRAPH = "sgg/graph"
VIEWS = "sgg/views"
MARKERS = "sgg/markers"
SEARCH = "sgg/search"

# The simulator puts this before each name that a real robot has too.
SIM = "sim/"
SIM_STEP = "sim/step"
