"""What "not found" does not cover: the furniture tops and floor that the camera never saw."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sgg_ros.arrays import Floats
from sgg_ros.search.terrain import FURNITURE_TOPS, Terrain

_SMALLEST_M2 = 0.2
_SUPPORT = 0.4  # the chance of a surface, at which a cell counts
_SEEN = 0.3  # strength of the looks


@dataclass(frozen=True)
class BlindSpot:
    """`position` is the x and y of its middle. `cause` is "above the camera" or "hidden or out of reach"."""

    position: tuple[float, float]
    area_m2: float
    cause: str

    def __str__(self) -> str:
        return f"{self.area_m2:.1f} m² at ({self.position[0]:.1f}, {self.position[1]:.1f}), {self.cause}"


def blind_spots(terrain: Terrain, strength: Floats, allowed: Floats, eye_m: float) -> tuple[BlindSpot, ...]:
    """The largest first."""
    places = terrain.places
    layers = (terrain.support + 1e-3 * FURNITURE_TOPS)[:, 1:].argmax(axis=1) + 1
    may_hold = places.is_furnished | (terrain.support.sum(axis=1) > _SUPPORT)
    is_bare = (
        (strength[:, 0] > _SEEN) & ~places.is_furnished & (terrain.support[:, 1:].sum(axis=1) < _SUPPORT)
    )
    unseen = may_hold & ~is_bare & (strength[np.arange(places.count), layers] < _SEEN) & (allowed > 0)
    patches = places.of_grid(ndimage.label(places.on_grid(unseen))[0]).astype(int)
    reaches_eye = terrain.highest_hit_m > eye_m - 0.1
    beside_high = places.of_grid(ndimage.binary_dilation(places.on_grid(reaches_eye))) > 0
    spots = []
    for patch in np.flatnonzero(np.bincount(patches) * places.grid.resolution_m**2 >= _SMALLEST_M2).tolist():
        if patch:
            cells = np.flatnonzero(patches == patch)
            x_m, y_m = places.centres_m[cells].mean(axis=0).round(2).tolist()
            cause = "above the camera" if beside_high[cells].mean() > 0.3 else "hidden or out of reach"
            spots.append(BlindSpot((x_m, y_m), round(len(cells) * places.grid.resolution_m**2, 2), cause))
    return tuple(sorted(spots, key=lambda spot: -spot.area_m2))
