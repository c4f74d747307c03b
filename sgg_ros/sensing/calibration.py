"""The YAML file that ROS's camera_calibration writes."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from sgg_ros.errors import InputError, naming
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.lens import Lens
from sgg_ros.settings import read_yaml


class _Matrix(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    data: list[float]


class _CalibrationFile(BaseModel):
    """The keys that describe raw images. The other keys describe rectified images."""

    image_width: int
    image_height: int
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix

    @model_validator(mode="before")
    @classmethod
    def _refuse_other_documents(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            raise ValueError("not camera_calibration's YAML, with keys such as image_width and camera_matrix")
        return values


def read_calibration(path: Path | str) -> Lens:
    """The lens of the camera's raw images."""
    file = read_yaml(_CalibrationFile, Path(path))
    k = file.camera_matrix.data
    with naming(path):
        if k[6:] != [0, 0, 1]:
            raise InputError("camera_matrix: its data must be fx, 0, cx, 0, fy, cy, 0, 0, 1")
        camera = Camera(file.image_width, file.image_height, k[0], k[4], k[2], k[5])
        return Lens.of(camera, file.distortion_model, file.distortion_coefficients.data)
