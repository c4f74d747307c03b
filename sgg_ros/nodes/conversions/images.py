"""Frames as Image and CameraInfo, without cv_bridge, which ties users to one NumPy."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.sensing.camera import Camera


def color_to_msg(color: Pixels, header: Header) -> Image:
    return _image(color, "rgb8", header)


def depth_to_msg(depth_m: Floats, header: Header) -> Image:
    return _image(np.asarray(depth_m, "<f4"), "32FC1", header)


def compressed_to_msg(data: bytes, form: str, header: Header) -> CompressedImage:
    return CompressedImage(header=header, format=form, data=array("B", data))


def camera_to_msg(camera: Camera, header: Header) -> CameraInfo:
    projection = np.array([[camera.fx, 0, camera.cx, 0], [0, camera.fy, camera.cy, 0], [0, 0, 1, 0]], float)
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=projection[:, :3].ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )


def _image(pixels: NDArray[Any], encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    # Given anything but an array.array, rclpy checks the bytes one by one.
    data = array("B", pixels.tobytes())
    return Image(
        header=header, height=height, width=width, encoding=encoding, step=pixels[0].nbytes, data=data
    )
