"""The shape of a VirtualHome node, guessed from its box and from what stands in and around it."""

from dataclasses import replace

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.simulation.geometry import box_furniture
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.imports.scene_nodes import SceneNode

CONTAINERS = {  # VirtualHome's classes that can hide a thing
    "bathroomcabinet",
    "bathroomcounter",
    "cabinet",
    "closet",
    "dishwasher",
    "fridge",
    "garbagecan",
    "kitchencabinets",
    "kitchencounter",
    "microwave",
    "stove",
    "washingmachine",
}
REACH_M = 2.0  # Nothing farther from a node bears on its shape.
_TABLES = {"kitchentable", "desk", "coffeetable", "bench"}
_SHELVES = {"bookshelf", "wallshelf"}
_RESTING_M = 0.06  # Boxes are loose, so what stands on a thing may reach this far into it.
_SHELF_GAP_M = 0.2  # the least height between two shelves; estimate
_SMALL_M = 0.9  # a node with a longer side is furniture; estimate
_CORNER_SOFA_M = 1.6  # a sofa with both sides longer is a corner sofa; estimate
_BACKS = {0: (0, 1), 90: (-1, 0), 180: (0, -1), 270: (1, 0)}  # where each yaw turns a shape's back


def holds(container: SceneNode, node: SceneNode) -> bool:
    """Whether a smaller node is inside the container's box, and not just on top of it."""
    under_m = container.high_m[2] - min(_RESTING_M, container.size_m[2] / 3)
    return bool(
        container.low_m[2] < node.centre_m[2]
        and node.low_m[2] < under_m
        and node.size_m[:2].prod() < container.size_m[:2].prod()
        and node.is_over(container)
    )


def boxed(node: SceneNode, nodes: list[SceneNode], rooms: list[Rectangle]) -> dict[str, object]:
    """The keys of the world's thing for this node."""
    node = _mended(node, nodes)
    levels_m = sorted(
        float(other.low_m[2] - node.low_m[2]) for other in _around(node, nodes) if holds(node, other)
    )
    yaw_deg = _yaw_deg(node, nodes, rooms) if node.kind in {*_SHELVES, "chair", "sofa"} else 0
    sides_m = node.size_m[[1, 0, 2] if yaw_deg % 180 else [0, 1, 2]].clip(0.01).round(3)
    size_m = tuple(sides_m.tolist())
    if node.kind in _TABLES:
        boxes = box_furniture.table(size_m)
    elif node.kind == "chair":
        boxes = box_furniture.chair(size_m)
    elif node.kind == "sofa":
        shape = box_furniture.corner_sofa if min(size_m[:2]) > _CORNER_SOFA_M else box_furniture.sofa
        boxes = shape(size_m)
    elif node.kind in _SHELVES:
        boxes = box_furniture.shelves(size_m, _boards_m(levels_m, size_m[2], node.kind == "bookshelf"))
    elif levels_m and node.kind in ("tvstand", "nightstand"):
        boxes = (
            box_furniture.shelves(size_m, _boards_m(levels_m, size_m[2], True))[3:]
            + box_furniture.table(size_m)[1:]
        )
    elif node.kind == "bathtub" or (levels_m and not (node.closed or node.kind == "bed")):
        boxes = box_furniture.tray(size_m)
    else:
        boxes = []
    return {
        "name": f"{node.kind} {node.id}",
        "position_m": node.centre_m[:2].round(3).tolist(),
        "elevation_m": round(float(node.low_m[2]), 3) or None,
        "yaw_deg": yaw_deg,
        "size_m": size_m,
        "boxes_m": box_furniture.rounded(boxes),
        "color": "tan" if max(size_m) > _SMALL_M else "slategray",
    }


def _around(node: SceneNode, nodes: list[SceneNode]) -> list[SceneNode]:
    """The small things over or under it."""
    return [
        other
        for other in nodes
        if other.id != node.id and other.is_over(node) and other.size_m.max() < _SMALL_M
    ]


def _mended(node: SceneNode, nodes: list[SceneNode]) -> SceneNode:
    """Correct a box that covers only one part of its model: a bed's frame, a sink's water, a chair's back."""
    low_m, high_m = node.low_m.copy(), node.high_m.copy()
    if low_m[2] < 0.15 and node.category == "Furniture":
        low_m[2] = 0
    if node.kind == "bed":
        lying_m = [other.low_m[2] for other in _around(node, nodes) if 0.25 < other.low_m[2] < 0.8]
        high_m[2] = min(lying_m, default=max(high_m[2], box_furniture.SEAT_M))
    elif node.kind == "chair":
        wider_m = (0.4 - node.size_m[:2]).clip(0) / 2
        low_m[:2], high_m[:2] = low_m[:2] - wider_m, high_m[:2] + wider_m
    elif node.kind == "sink":
        low_m[2] = max([low_m[2], *(n.high_m[2] for n in nodes if "counter" in n.kind and node.is_over(n))])
        high_m[2] = max(high_m[2], low_m[2] + box_furniture.BOARD_M)
    return replace(node, low_m=low_m, high_m=high_m)


def _boards_m(levels_m: list[float], height_m: float, has_top: bool) -> list[float]:
    """A board under each group of things. One that would be too close above another is a stack."""
    boards_m = list[float]()
    for level_m in levels_m:
        if not boards_m or level_m - boards_m[-1] > _SHELF_GAP_M:
            boards_m.append(max(level_m, 0))
    return [*boards_m, box_furniture.BOARD_M, height_m] if has_top else boards_m or [box_furniture.BOARD_M]


def _yaw_deg(node: SceneNode, nodes: list[SceneNode], rooms: list[Rectangle]) -> int:
    """A seat faces the nearest table; anything else has its back to the nearest wall."""
    centre_m, size_m = node.centre_m[:2], node.size_m[:2]
    backs = np.array(list(_BACKS.values()))
    gaps_m = [other.centre_m[:2] - centre_m for other in nodes if other.kind in _TABLES - {"bench"}]
    to_table_m: Floats | None = min(gaps_m, key=lambda gap_m: np.hypot(*gap_m), default=None)
    if node.kind not in _SHELVES and to_table_m is not None and np.hypot(*to_table_m) < REACH_M:
        merit = -backs @ to_table_m
    else:
        x0_m, y0_m, x1_m, y1_m = next(room for room in rooms if room.holds(Rectangle.at(centre_m)))
        merit = -np.abs(centre_m[[1, 0, 1, 0]] - (y1_m, x0_m, y0_m, x1_m))
    if node.kind == "sofa" and size_m.min() > _CORNER_SOFA_M:
        merit = merit + np.roll(merit, 1)  # Its second back is that of the yaw before.
    elif node.kind != "chair":
        merit = np.where(np.abs(backs) @ size_m == size_m.min(), merit, -np.inf)
    return list(_BACKS)[int(merit.argmax())]
