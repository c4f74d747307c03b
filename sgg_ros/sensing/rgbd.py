"""A camera's images, live or from a bag, as one Frame: decoded, straightened and aligned."""

from typing import Any

from sgg_ros.arrays import Floats
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.image_decoding import color_from_msg, depth_from_msg
from sgg_ros.sensing.lens import Lens
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.registration import register


def frame_from_msgs(
    frame_id: str, color: Any, color_lens: Lens, depth: Any, depth_lens: Lens, color_from_depth: Floats | None
) -> Frame:
    """Make a frame. `depth` may be None, and `color_from_depth` is None if both share a tf frame."""
    camera, pixels = color_lens.straighten_color(color_from_msg(color))
    depth_m = None
    if depth is not None:
        source, depth_m = depth_lens.straighten_depth(depth_from_msg(depth))
        if color_from_depth is not None or source != camera:
            depth_m = register(depth_m, source, camera, color_from_depth)
    return Frame(nanoseconds(color.header.stamp) / 1e9, frame_id, camera, pixels, depth_m)
