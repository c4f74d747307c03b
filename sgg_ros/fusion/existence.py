"""What a view says of the tracks that it did not detect."""

from collections.abc import Sequence

import numpy as np

from sgg_ros.fusion.track import Track
from sgg_ros.graph.view import View

_SAMPLES = 16


def count_misses(tracks: Sequence[Track], view: View) -> None:
    """Only a track that depth shows to be in clear view has been missed."""
    if not tracks:
        return
    points_m = np.array([track.points_m[:_SAMPLES] for track in tracks])
    free_m = view.free_behind_m(points_m.reshape(-1, 3)).reshape(len(tracks), _SAMPLES)
    ranges_m = np.linalg.norm(points_m.mean(axis=1) - view.eye_m, axis=1)
    visible = (free_m > -0.15).mean(axis=1)
    empty = (free_m > 0.1 + 0.03 * ranges_m[:, None]).mean(axis=1)
    for index in np.flatnonzero(visible >= 0.6).tolist():
        track = tracks[index]
        if chance := track.kind.detection_chance(ranges_m[index]) * visible[index]:
            track.miss(0.7 * float(chance), seen_through=empty[index] > 0.9)
