"""Pixels from Image and CompressedImage messages, rclpy's or rosbags'.

There is no cv_bridge here, since it ties users to one NumPy.
"""

import struct
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.errors import InputError
from sgg_ros.sensing.images import decoding, depth_from_millimetres, eight_bit
from sgg_ros.sensing.rvl import decode_rvl

# The bytes of a pixel, and the conversion to RGB. OpenCV names a Bayer pattern by its second row.
_COLOR_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
# These are read by their upper eight bits.
_DEEP_ENCODINGS = {
    name.replace("8", "16"): name for name in _COLOR_ENCODINGS if name.startswith(("rgb", "bgr", "bayer"))
}
DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}  # NumPy's type for each
# What compressedDepth puts before its image: an enum, then a and b of depth = a / (pixel - b).
DEPTH_HEADER = struct.Struct("<iff")
_PNG = b"\x89PNG"  # how every PNG file starts


def encoding_of(image: Any) -> str:
    """The image's encoding. For a compressed image, the encoding it had before, or else its format."""
    return str(image.format.partition(";")[0] if _is_compressed(image) else image.encoding)


def color_from_msg(image: Any) -> Pixels:
    """The image as (H, W, 3) RGB."""
    is_deep = encoding_of(image) in _DEEP_ENCODINGS
    encoding = _DEEP_ENCODINGS.get(encoding_of(image), encoding_of(image))
    if not _is_compressed(image):
        if encoding not in _COLOR_ENCODINGS:
            raise InputError(f"colour encoding {encoding!r} is not one of {', '.join(_COLOR_ENCODINGS)}")
        pixels = _pixels(image, "u2" if is_deep else "u1", _COLOR_ENCODINGS[encoding][0])
        pixels = np.ascontiguousarray(pixels >> 8 if is_deep else pixels, np.uint8)
    elif encoding.startswith("bayer") and encoding in _COLOR_ENCODINGS and "mono8" not in image.format:
        pixels = _decompressed(bytes(image.data), "L")
    else:
        # The file is an ordinary one, unless OpenCV was handed RGB for BGR, as it always is for TIFF.
        is_swapped = "compressed rgb" in image.format or ("; tiff" in image.format and encoding[:3] == "rgb")
        encoding = "bgr8" if is_swapped else "rgb8"
        pixels = _decompressed(bytes(image.data), "RGB")
    conversion = _COLOR_ENCODINGS[encoding][1]
    try:
        return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)
    except cv2.error as error:
        raise InputError(f"a {encoding} image cannot be {pixels.shape[1]}x{pixels.shape[0]}") from error


def depth_from_msg(image: Any) -> Floats:
    """The image as (H, W) metres, NaN where unmeasured."""
    if _is_compressed(image):
        values = _decompressed_depth(image)
    elif image.encoding in DEPTH_ENCODINGS:
        values = _pixels(image, DEPTH_ENCODINGS[image.encoding], 1)[..., 0]
    else:
        raise InputError(f"depth encoding {image.encoding!r} is not one of {', '.join(DEPTH_ENCODINGS)}")
    if values.dtype.kind != "f":
        return depth_from_millimetres(values)
    return np.where((values > 0) & np.isfinite(values), values, np.nan).astype(np.float32)


def _is_compressed(image: Any) -> bool:
    return hasattr(image, "format")


def _pixels(image: Any, kind: str, channels: int) -> NDArray[Any]:
    """(height, width, channels), without the padding that may end each row."""
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel_bytes = channels * dtype.itemsize
    # Under their rows of brightness, these have half as many of colour.
    rows = image.height * 3 // 2 if image.encoding in ("nv12", "nv21") else image.height
    if not 0 < image.width * pixel_bytes <= image.step or not 0 < len(image.data) == rows * image.step:
        size = f"{image.width}x{image.height} {image.encoding}"
        raise InputError(f"{len(image.data)} bytes in rows of {image.step} are no {size} image")
    shape, strides = (rows, image.width, channels), (image.step, pixel_bytes, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def _decompressed_depth(image: Any) -> NDArray[Any]:
    """Whole millimetres, or metres as floats."""
    data = bytes(image.data)
    # Old publishers do not name the transport.
    has_header = "compressedDepth" in image.format or data.startswith(_PNG, DEPTH_HEADER.size)
    decode = decode_rvl if image.format.endswith("compressedDepth rvl") else _decompressed
    values = decode(data[DEPTH_HEADER.size * has_header :])
    if values.ndim != 2 or values.itemsize < 2:
        raise InputError(f"depth compressed as {image.format!r} is not 16-bit; use compressedDepth")
    if encoding_of(image) != "32FC1":
        return values
    if not has_header:
        raise InputError(f"depth compressed as {image.format!r} has no scale; use compressedDepth")
    _, a, b = DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, a / (values.astype(np.float32) - b), np.nan)


def _decompressed(data: bytes, mode: str | None = None) -> NDArray[Any]:
    try:
        with decoding(BytesIO(data)) as image:
            return np.array(eight_bit(image).convert(mode) if mode else image)
    except (OSError, ValueError) as error:
        raise InputError(f"compressed image: {error}") from error
