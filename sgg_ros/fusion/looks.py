"""What a view's depth says of the tracks before it."""

from collections.abc import Collection, Sequence

import numpy as np

from sgg_ros.fusion.association import boxes_m
from sgg_ros.fusion.track import Track
from sgg_ros.graph.local_graph import depth_camera
from sgg_ros.graph.view import View

_SAMPLES = 32
_MIN_VISIBLE = 0.5
_MARGIN = 0.75
_MIN_CELLS = 1


def weigh_looks(tracks: Sequence[Track], detected: Collection[Track], view: View, noise_m: float) -> None:
    """Only a track that depth shows to be in clear view has been missed."""
    if not tracks or view.graph.depth_m is None:
        return
    points_m = np.array([track.points_m[:_SAMPLES] for track in tracks])
    free_m, cells = view.sight_lines(points_m.reshape(-1, 3))
    free_m, cells = free_m.reshape(-1, _SAMPLES), cells.reshape(-1, _SAMPLES)
    box_m, ends_m = boxes_m(tracks), view.cloud_m.reshape(-1, 3)[cells]
    above_m = ends_m[..., 2] - box_m[:, :1, 2]
    # At a low angle, a sight line may meet the table well before the thing on it without being blocked.
    visible = ((free_m > -0.1 - noise_m) | ((free_m > -0.5) & (np.abs(above_m) < 0.03))).sum(axis=1)
    # It is intact where a sight line ends on it, and not on whatever it stands on.
    outside_m = np.maximum(box_m[:, :1] - ends_m, ends_m - box_m[:, 1:]).max(axis=2)
    intact = (
        (outside_m < _MARGIN * noise_m) & (above_m > 0.015) & (np.abs(free_m) < 0.06 + 2 * noise_m)
    ).sum(axis=1)
    clear = np.flatnonzero(visible >= _MIN_VISIBLE * _SAMPLES)
    tracks = [tracks[index] for index in clear.tolist()]
    visible, box_m, intact = visible[clear], box_m[clear], intact[clear] / visible[clear]

    sides_m = box_m[:, 1] - box_m[:, 0]
    ranges_m = np.linalg.norm(box_m.mean(axis=1) - view.eye_m, axis=1)
    cell_m = ranges_m / depth_camera(view.graph.camera).fx
    is_resolved = sides_m[:, 2] * sides_m[:, :2].max(axis=1) > _MIN_CELLS * cell_m**2

    eye_m = tuple(view.eye_m.tolist())
    for track, share, shown, resolved, range_m in zip(
        tracks,
        (visible / _SAMPLES).tolist(),
        intact.tolist(),
        is_resolved.tolist(),
        ranges_m.tolist(),
        strict=True,
    ):
        if track in detected:
            if resolved:
                track.existence.intact += (shown - track.existence.intact) / min(
                    track.existence.hits + 0.5, 5
                )
        elif range_m < 1.3 * track.kind.sight_m:
            chance = share * float(track.kind.detection_chance(range_m))
            track.existence.miss(chance, shown if resolved else None, eye_m, view.graph.stamp_s)
