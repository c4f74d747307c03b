"""Negative evidence: a view's depth shows which tracks should have been detected, and were not."""

from collections.abc import Collection, Sequence

import numpy as np

from sgg_ros.arrays import Floats, Ints, compiled
from sgg_ros.fusion.objects.overlap import boxes_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.graph.detection_model import FURTHEST_M, DetectionModel
from sgg_ros.graph.local_graph import depth_camera
from sgg_ros.graph.view import View

SEEN_THROUGH_M = 0.25  # a point is in empty space if depth reaches this far past it; chosen
_SAMPLES = 32  # the points of each track that are checked; chosen
_MIN_VISIBLE = 0.5  # the share of those points that a clear view shows; chosen


def weigh_misses(
    tracks: Sequence[Track], detected: Collection[Track], view: View, noise_m: float
) -> set[Track]:
    """Count a miss for each track that is in clear view and was not detected.

    Returns the detected tracks that the camera partly saw through.
    """
    if not tracks or view.graph.depth_m is None:
        return set()
    points_m = np.array([track.points_m[:_SAMPLES] for track in tracks])
    free_m, cells = view.sight_lines(points_m.reshape(-1, 3))
    free_m, cells = free_m.reshape(-1, _SAMPLES), cells.reshape(-1, _SAMPLES)
    box_m = boxes_m(tracks)
    emptied = (free_m > SEEN_THROUGH_M).sum(axis=1) >= 3
    shifted = {tracks[index] for index in np.flatnonzero(emptied).tolist() if tracks[index] in detected}
    visible, intact = _count(box_m, free_m, cells, view.cloud_m.reshape(-1, 3), noise_m)
    clear = np.flatnonzero(visible >= _MIN_VISIBLE * _SAMPLES)
    tracks = [tracks[index] for index in clear.tolist()]
    visible, box_m, intact = visible[clear], box_m[clear], intact[clear] / visible[clear]

    sides_m = box_m[:, 1] - box_m[:, 0]
    ranges_m = np.linalg.norm(box_m.mean(axis=1) - view.eye_m, axis=1)
    cell_m = ranges_m / depth_camera(view.graph.camera).fx
    is_resolved = sides_m[:, 2] * sides_m[:, :2].max(axis=1) > cell_m**2

    eye_m = tuple(view.eye_m.tolist())
    looks = (visible / _SAMPLES).tolist(), intact.tolist(), is_resolved.tolist(), ranges_m.tolist()
    for track, share, shown, resolved, range_m in zip(tracks, *looks, strict=True):
        existence = track.existence
        if track in detected:
            if resolved:
                existence.intact += (shown - existence.intact) / min(existence.hits + 0.5, 5)
        elif range_m < FURTHEST_M:
            # Depth can show that a thing has gone, also in a frame in which nothing looked for it.
            detection = DetectionModel.in_frame(track.label, view.graph)
            chance = share * detection.seen_from(track.furthest_m).chance(range_m) if detection else 0.0
            existence.miss(chance, shown if resolved else None, eye_m, view.graph.stamp_s)
    return shifted


@compiled
def _count(
    boxes_m: Floats, free_m: Floats, cells: Ints, cloud_m: Floats, noise_m: float
) -> tuple[Floats, Floats]:
    """For each track: how many sight lines to its points are not blocked, and how many end on it."""
    visible, intact = np.zeros(len(boxes_m)), np.zeros(len(boxes_m))
    for track in range(len(boxes_m)):
        for sample in range(_SAMPLES):
            behind_m, end_m = free_m[track, sample], cloud_m[cells[track, sample]]
            above_m, outside_m = end_m[2] - boxes_m[track, 0, 2], 0.0
            for axis in range(3):
                outside_m = max(
                    outside_m, boxes_m[track, 0, axis] - end_m[axis], end_m[axis] - boxes_m[track, 1, axis]
                )
            # At a low angle, a sight line may meet the table well before the thing on it, unblocked.
            if behind_m > -0.1 - noise_m or (behind_m > -0.5 and abs(above_m) < 0.03):
                visible[track] += 1
            if outside_m < 0.75 * noise_m and above_m > 0.015 and abs(behind_m) < 0.06 + 2 * noise_m:
                intact[track] += 1
    return visible, intact
