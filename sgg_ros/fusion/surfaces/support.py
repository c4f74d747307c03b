"""What rests on which surface, and which surface is the top of which piece of furniture."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from sgg_ros.fusion.objects.overlap import boxes_m
from sgg_ros.fusion.objects.track import Track
from sgg_ros.fusion.surfaces import CELL_M, Surface

_MIN_OWN_SHARE = 0.15  # of the points of a piece of furniture, that lie on its own top; chosen
_MIN_COVER = 0.5  # of a surface, that lies in its owner's footprint; a chair covers less of its desk
_LEVEL_M = 0.1  # about the error of a fused box's top
_REACH_M = 1.5  # from a surface's middle to its owner's: half the length of the largest furniture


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
    """Pair each surface with the furniture whose footprint fits it best, of those that reach its height."""
    furniture = [track for track in tracks if track.kind.is_furniture and not track.kind.moves]
    if not furniture or not surfaces:
        return
    box_m = boxes_m(furniture)
    tree = KDTree(box_m[..., :2].mean(axis=1))
    for surface in surfaces:
        (x_m, y_m, z_m), fits = surface.node.position, {}
        for index in tree.query_ball_point((x_m, y_m), _REACH_M):
            track, (low_m, high_m) = furniture[index], box_m[index]
            if low_m[2] - _LEVEL_M < z_m < high_m[2] + _LEVEL_M:
                plan_m = surface.points_m[:, :2]
                inside = ((plan_m > low_m[:2] - CELL_M) & (plan_m < high_m[:2] + CELL_M)).all(axis=1).mean()
                level = (np.abs(track.points_m[:, 2] - z_m) < _LEVEL_M / 2).mean()
                if inside > _MIN_COVER and (level > _MIN_OWN_SHARE or high_m[2] < z_m + _LEVEL_M):
                    fits[track] = inside + level
        if fits:
            yield surface, max(fits, key=fits.__getitem__)
