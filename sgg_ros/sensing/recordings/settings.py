"""What a user may have to say about a recording."""

from pydantic import Field

from sgg_ros.sensing.calibration import read_calibration
from sgg_ros.sensing.lens import Lens
from sgg_ros.settings import Settings


class RecordingSettings(Settings):
    """The choices of topics, calibration and frame for reading a recording."""

    color_topic: str = Field("", description="A bag's colour images; empty to find them.")
    depth_topic: str = Field("", description="A bag's depth images; empty to find them, none to do without.")
    camera_info_topic: str = Field("", description="A bag's colour calibration; empty to find it.")
    calibration: str = Field("", description="A camera_calibration YAML file, in place of the source's own.")
    map_frame: str = Field("", description="The fixed frame of the poses; empty to find it.")
    pairing_tolerance_s: float = Field(
        0.02, ge=0, le=1, description="Largest gap between the stamps of a colour and a depth image."
    )

    def lens(self) -> Lens | None:
        return read_calibration(self.calibration) if self.calibration else None
