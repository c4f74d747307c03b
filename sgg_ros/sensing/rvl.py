"""RVL, the lossless depth code of Wilson (2017), as compressed_depth_image_transport frames it."""

import struct

import numpy as np
from numpy.typing import NDArray

from sgg_ros.arrays import Ints
from sgg_ros.errors import InputError
from sgg_ros.sensing.camera import TOO_LARGE, is_too_large

_SIZE = struct.Struct("<II")  # the width and height before the data


def decode_rvl(data: bytes) -> NDArray[np.uint16]:
    """Decode (H, W) depth. The data are runs: a count of zeros, a count of values, and their changes."""
    try:
        width, height = _SIZE.unpack_from(data)
        if is_too_large(width, height):
            raise InputError(f"compressedDepth in RVL is {TOO_LARGE}")
        if not width * height:
            raise ValueError
        numbers = _numbers(data[_SIZE.size :])
        is_change, runs, at, left = np.ones(len(numbers), bool), [], 0, width * height
        while left > 0:
            zeros, others = numbers[at : at + 2].tolist()
            is_change[at : at + 2] = False
            runs += [zeros, others]
            at, left = at + 2 + others, left - zeros - others
        if left:
            raise ValueError
        changes = numbers[:at][is_change[:at]]
        values = np.zeros(width * height, np.uint16)
        values[np.repeat(np.arange(len(runs)) % 2 == 1, runs)] = np.cumsum((changes >> 1) ^ -(changes & 1))
    except (ValueError, struct.error) as error:
        raise InputError("compressedDepth in RVL is damaged") from error
    return values.reshape(height, width)


def _numbers(data: bytes) -> Ints:
    """Each nibble holds three bits of a number, lowest first, and a fourth that says that more follow."""
    nibbles = (np.frombuffer(data, "<u4")[:, None] >> np.arange(28, -1, -4, dtype=np.uint32) & 15).ravel()
    starts = np.flatnonzero(np.r_[True, nibbles[:-1] < 8])
    places = np.arange(len(nibbles)) - np.repeat(starts, np.diff(starts, append=len(nibbles)))
    if not len(nibbles) or places.max() > 10:
        raise ValueError
    return np.add.reduceat((nibbles & 7).astype(np.int64) << 3 * places, starts)
