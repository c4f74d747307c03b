"""A spatial index of the tracks, so that the work for a view depends only on the tracks nearby."""

from collections.abc import Iterator

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.fusion.objects.track import Track

_MARGIN_M = 1.5  # about half the length of the largest furniture; estimate


class TrackTable:
    """A set of tracks that can be searched by the x and y of their centres."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._row: dict[Track, int] = {}
        self._centres_m = np.empty((2, 64), np.float32)

    def __iter__(self) -> Iterator[Track]:
        return iter(self._tracks)

    def __contains__(self, track: Track) -> bool:
        return track in self._row

    def put(self, track: Track) -> None:
        """Add the track, or note that it has moved."""
        row = self._row.setdefault(track, len(self._tracks))
        if row == len(self._tracks):
            self._tracks.append(track)
            if row == self._centres_m.shape[1]:
                self._centres_m = np.tile(self._centres_m, 2)
        (x0_m, y0_m, _), (x1_m, y1_m, _) = track.box_m.tolist()
        self._centres_m[0, row], self._centres_m[1, row] = (x0_m + x1_m) / 2, (y0_m + y1_m) / 2

    def remove(self, track: Track) -> None:
        row, last = self._row.pop(track), self._tracks.pop()
        if last is not track:
            self._tracks[row], self._row[last] = last, row
            self._centres_m[:, row] = self._centres_m[:, len(self._tracks)]

    def within(self, radius_m: float, point_m: Floats) -> list[Track]:
        (x_m, y_m), (centre_x_m, centre_y_m) = self._centres_m[:, : len(self._tracks)], point_m[:2].tolist()
        rows = np.flatnonzero((x_m - centre_x_m) ** 2 + (y_m - centre_y_m) ** 2 < radius_m**2)
        return [self._tracks[row] for row in rows.tolist()]

    def touching(self, boxes_m: Floats) -> list[Track]:
        """The tracks whose centres are near the rectangle around the (N, 2, 3) boxes."""
        low_m, high_m = boxes_m[:, 0, :2].min(axis=0), boxes_m[:, 1, :2].max(axis=0)
        return self.within(float(np.linalg.norm(high_m - low_m)) / 2 + _MARGIN_M, (low_m + high_m) / 2)
