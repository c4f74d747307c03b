"""One moment of one camera."""

from dataclasses import dataclass

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import Camera


@dataclass(frozen=True, eq=False)
class Frame:
    """A colour image, and perhaps a depth image, with their stamp and camera.

    `color` is (H, W, 3) RGB. `depth_m` is (H, W) float32 along z, aligned to colour, NaN where unmeasured.
    """

    stamp_s: float
    frame_id: str
    camera: Camera
    color: Pixels
    depth_m: Floats | None = None

    def __post_init__(self) -> None:
        shape = (self.camera.height, self.camera.width)
        if self.color.shape != (*shape, 3):
            raise InputError(f"the colour image has shape {self.color.shape}, but its camera has {shape}")
        if self.depth_m is not None and self.depth_m.shape != shape:
            raise InputError(f"the depth image has shape {self.depth_m.shape}, but colour has {shape}")
