"""What rests on which surface, and which surface is the top of which piece of furniture."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.fusion.objects.overlap import boxes_m, stacked_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.surfaces import CELL_M, Surface

_MIN_OWN_SHARE = 0.15  # of the points of a piece of furniture, that lie on its own top; chosen


def resting(tracks: Sequence[Track], surfaces: Sequence[Surface]) -> Iterator[tuple[Track, Surface]]:
    things = [track for track in tracks if not track.kind.on_floor]
    if not things or not surfaces:
        return
    points_m = np.vstack([surface.points_m for surface in surfaces])
    owner = np.repeat(np.arange(len(surfaces)), [len(surface.points_m) for surface in surfaces])
    sizes_m2 = np.bincount(owner) * CELL_M**2
    box_m = boxes_m(things)
    centres_m, sides_m = box_m.mean(axis=1)[:, :2], (box_m[:, 1] - box_m[:, 0])[:, :2]
    around = KDTree(points_m[:, :2]).query_ball_point(centres_m, sides_m.max(axis=1) / 2 + 2 * CELL_M)
    for thing, near, footprint_m2 in zip(things, around, sides_m.prod(axis=1), strict=True):
        if len(near) < 2:
            continue
        below_m, is_larger = thing.box_m[0, 2] - points_m[near, 2], sizes_m2[owner[near]] > 1.5 * footprint_m2
        under = owner[near][(below_m > -0.04) & (below_m < 0.1) & is_larger]
        if len(under) >= 2:
            yield thing, surfaces[int(np.bincount(under).argmax())]


def owners(tracks: Sequence[Track], surfaces: Sequence[Surface]) -> Iterator[tuple[Surface, Track]]:
    """Pair each surface with the piece of furniture that has the largest share of its points on it."""
    furniture = [track for track in tracks if track.kind.on_floor and not track.kind.moves]
    if not furniture or not surfaces:
        return
    owner = np.repeat(np.arange(len(surfaces)), [len(surface.points_m) for surface in surfaces])
    tree = KDTree(np.vstack([surface.points_m for surface in surfaces]) * (1, 1, 3))
    gaps_m, nearest = tree.query(stacked_m(furniture) * (1, 1, 3), distance_upper_bound=0.15)
    best: dict[int, tuple[float, Track]] = {}
    rows, columns = np.isfinite(gaps_m).nonzero()
    pairs, counts = np.unique(rows * len(surfaces) + owner[nearest[rows, columns]], return_counts=True)
    for pair, share in zip(pairs.tolist(), (counts / nearest.shape[1]).tolist(), strict=True):
        track, index = furniture[pair // len(surfaces)], pair % len(surfaces)
        fits = max(surfaces[index].node.size) < 1.5 * (track.kind.size_m or 0)
        if fits and share > best.get(index, (_MIN_OWN_SHARE,))[0]:
            best[index] = share, track
    yield from ((surfaces[index], track) for index, (_, track) in best.items())
