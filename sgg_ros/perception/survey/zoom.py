"""Zoom: the quick detector runs again on crops of distant surfaces, where it misses small things."""

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.graph.local_graph import depth_camera
from sgg_ros.perception.detectors import Detect
from sgg_ros.perception.lifting import depth_grid_m
from sgg_ros.sensing.frame import Frame

_SHARE = 0.54  # of the image's sides that a crop has; two overlap by the width of a distant thing
_RANGES_M = 1.8, 6.0  # nearer things are large enough without zoom, and depth cannot place further ones
_MIN_SLOPE = 1.0  # depth gained for each step up the image, over that step's height; a wall has about 0
_MIN_CELLS = 25  # of the depth grid on such surfaces, for a crop to be worth its time
_EDGE = 0.01  # of a crop's side; a box this near to its edge shows only a part of its thing


def crops_of_surfaces(frame: Frame) -> Ints:
    """(N, 4) pixel boxes: a left and a right crop, each at the height where it shows most of the surfaces."""
    grid_m, crops = depth_grid_m(frame), []
    if grid_m is not None:
        slopes = (grid_m[:-1] - grid_m[1:]) * depth_camera(frame.camera).fy
        is_surface = (
            (slopes > _MIN_SLOPE * grid_m[1:]) & (grid_m[1:] > _RANGES_M[0]) & (grid_m[1:] < _RANGES_M[1])
        )
        height, width = frame.color.shape[:2]
        crop_height, crop_width = round(_SHARE * height), round(_SHARE * width)
        for half, left in zip(np.hsplit(is_surface, 2), (0, width - crop_width), strict=True):
            if len(rows := half.nonzero()[0]) >= _MIN_CELLS:
                # Things rise above their surface, and the highest surfaces are the furthest.
                top = np.quantile(rows, 0.05) / len(grid_m) * height - 0.25 * crop_height
                top = int(np.clip(top, 0, height - crop_height))
                crops.append((left, top, left + crop_width, top + crop_height))
    return np.array(crops, int).reshape(-1, 4)


def with_zoom(detect: Detect, frame: Frame, output: Floats) -> Floats:
    """Add the detector's boxes in each crop to its `output` for the whole frame."""
    outputs = [output]
    for pixels in crops_of_surfaces(frame):
        (x0, y0, x1, y1), crop = pixels, pixels / (frame.color.shape[1::-1] * 2)
        (found,) = detect([frame.color[y0:y1, x0:x1]])
        is_cut = (np.abs(found[:, :4] - 0.5) > 0.5 - _EDGE) & (crop > 0) & (crop < 1)
        whole = found[~is_cut.any(axis=1)]
        whole[:, :4] = np.tile(crop[:2], 2) + whole[:, :4] * np.tile(crop[2:] - crop[:2], 2)
        outputs.append(whole)
    return np.vstack(outputs)
