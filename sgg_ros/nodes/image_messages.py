"""Frames to and from Image and CameraInfo, without cv_bridge, which ties users to one NumPy."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.nodes.geometry_messages import nanoseconds
from sgg_ros.sensing.camera import Camera
from sgg_ros.sensing.frame import Frame

# Where red, green and blue are.
_COLOR_ENCODINGS = {"rgb8": slice(None), "bgr8": slice(None, None, -1)}
# The type of a pixel and its unit in metres.
_DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "32FC1": ("f4", 1.0)}


def frame_from_msgs(color: Image, depth: Image, info: CameraInfo) -> Frame:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    return Frame(
        nanoseconds(color.header.stamp) / 1e9,
        color.header.frame_id,
        Camera(info.width, info.height, fx, fy, cx, cy),
        color_from_msg(color),
        depth_from_msg(depth),
    )


def color_from_msg(image: Image) -> Pixels:
    if image.encoding not in _COLOR_ENCODINGS:
        raise InputError(f"colour encoding {image.encoding!r} is not one of {', '.join(_COLOR_ENCODINGS)}")
    return np.ascontiguousarray(_pixels(image, "u1", 3)[..., _COLOR_ENCODINGS[image.encoding]])


def depth_from_msg(image: Image) -> Floats:
    if image.encoding not in _DEPTH_ENCODINGS:
        raise InputError(f"depth encoding {image.encoding!r} is not one of {', '.join(_DEPTH_ENCODINGS)}")
    kind, unit_m = _DEPTH_ENCODINGS[image.encoding]
    depth_m = _pixels(image, kind, 1)[..., 0].astype(np.float32) * np.float32(unit_m)
    depth_m[(depth_m <= 0) | np.isinf(depth_m)] = np.nan
    return depth_m


def color_to_msg(color: Pixels, header: Header) -> Image:
    return _image(color, "rgb8", header)


def depth_to_msg(depth_m: Floats, header: Header) -> Image:
    return _image(np.asarray(depth_m, "<f4"), "32FC1", header)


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


def _pixels(image: Image, kind: str, channels: int) -> NDArray[Any]:
    """(height, width, channels), without the padding that may end each row."""
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel_bytes = channels * dtype.itemsize
    if (
        not 0 < image.width * pixel_bytes <= image.step
        or not 0 < len(image.data) == image.height * image.step
    ):
        size = f"{image.width}x{image.height} {image.encoding}"
        raise InputError(f"{len(image.data)} bytes in rows of {image.step} are no {size} image")
    shape, strides = (image.height, image.width, channels), (image.step, pixel_bytes, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def _image(pixels: NDArray[Any], encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    # Given anything but an array.array, rclpy checks the bytes one by one.
    data = array("B", pixels.tobytes())
    return Image(
        header=header, height=height, width=width, encoding=encoding, step=pixels[0].nbytes, data=data
    )
