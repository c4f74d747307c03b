"""The names that more than one node, or the launch file, must agree on. All are relative."""

COLOR = "camera/color/image_raw"
CAMERA_INFO = "camera/color/camera_info"
DEPTH = "camera/depth/image_raw"
MAP = "map"
TRAJECTORY = "trajectory"
TF = "tf"
TF_STATIC = "tf_static"
CLOCK = "clock"
NAVIGATE = "navigate_to_pose"
SPEED_LIMIT = "speed_limit"

LABELS = "sgg/labels"
TARGET = "sgg/target"
LIKE = "sgg/like"
EXAMPLES = "sgg/examples"
LOCAL_GRAPH = "sgg/local_graph"
GRAPH = "sgg/graph"
VIEWS = "sgg/views"
MARKERS = "sgg/markers"
IMAGE = "sgg/image"
PEOPLE = "sgg/people"
SEARCH = "sgg/search"
SAVE = "sgg/save"
NOTE_FIND = "sgg/note_find"

# The simulator puts this before each name that a real robot has too.
SIM = "sim/"
SIM_STEP = "sim/step"
UNREACHABLE = "the goal is out of reach: "  # how its answer begins if the goal is at fault, not the simulator
RECORDING = "recording/"


def numbered(name: str, camera_index: int) -> str:
    """The first camera's name is plain; the second's ends in _2."""
    return f"{name}_{camera_index + 1}" if camera_index else name


def relayed(camera_index: int) -> tuple[str, str, str]:
    """The relay's colour, depth and calibration."""
    relay = numbered("relay", camera_index)
    return f"{relay}/color/compressed", f"{relay}/depth/compressedDepth", f"{relay}/camera_info"
