"""A search from above: map, belief, graph, route, finds and unseen places."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from sgg_ros.arrays import Floats, Pixels
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.wireframe import label_color
from sgg_ros.search import Result
from sgg_ros.sensing.occupancy import FREE, OCCUPIED, OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.views.drawing import Captions, font

_SIDE_PX = 1100  # the map's longer side
_BANNER_PX = 56  # the height of the title and the key
_ROUTE = (20, 90, 220)  # blue
_FIND = (0, 150, 60)  # green
_BELIEF = (255, 110, 0)  # orange
_INK = (40, 40, 40)  # dark grey
_UNSEEN = (200, 0, 160)  # magenta
_WITHIN = (0, 140, 150)  # teal
_LEGEND = {"route": _ROUTE, "belief at the last decision": _BELIEF, "find": _FIND, "on, in": _INK}


def draw_search(
    title: str,
    occupancy: OccupancyMap,
    belief: tuple[OccupancyMap, Floats],
    graph: SceneGraph,
    route: Sequence[Pose2D],
    result: Result,
    polygon_m: Sequence[tuple[float, float]] = (),
) -> Pixels:
    corners_m = occupancy.centre_of(np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * occupancy.cells.shape)
    low_m, high_m = corners_m.min(axis=0), corners_m.max(axis=0)
    scale = _SIDE_PX / (high_m - low_m).max()

    def pixel(point_m: Sequence[float] | Floats) -> tuple[float, float]:
        return (point_m[0] - low_m[0]) * scale, (high_m[1] - point_m[1]) * scale + _BANNER_PX

    width, height = np.ceil((high_m - low_m) * scale).astype(int).tolist()
    xy_m = np.dstack(np.meshgrid(low_m[0] + np.arange(width) / scale, high_m[1] - np.arange(height) / scale))
    picture = Image.new("RGB", (max(width, 640), height + _BANNER_PX), "white")
    picture.paste(Image.fromarray(_ground(occupancy, belief, xy_m)), (0, _BANNER_PX))
    pen = ImageDraw.Draw(picture)
    captions = Captions(pen, 12)

    centres = {node.id: pixel(node.position) for node in graph.objects}
    for relation in graph.relations:
        if relation.predicate in ("on", "in") and {relation.subject, relation.object} <= centres.keys():
            pen.line([centres[relation.subject], centres[relation.object]], _INK, 1)
    for room in graph.layer("room"):
        captions.add(*pixel(room.position), room.label, (255, 255, 255), _INK)
    for node in graph.objects:
        (x, y), (half_x, half_y) = centres[node.id], np.maximum(np.array(node.size[:2]) * scale / 2, 3)
        color = label_color(node.label)
        pen.rectangle((x - half_x, y - half_y, x + half_x, y + half_y), outline=color, width=2)
        captions.add(x - half_x, y - half_y, node.label, color)

    pen.line([pixel(pose.xy_m) for pose in route], _ROUTE, 3, joint="curve")
    for pose in route:
        ahead_m = pose.xy_m + 0.2 * pose.matrix()[:2, 0]
        pen.line([pixel(pose.xy_m), pixel(ahead_m)], _ROUTE, 1)
    captions.add(*pixel(route[0].xy_m), "start", _ROUTE)
    if polygon_m:
        pen.line([pixel(corner_m) for corner_m in (*polygon_m, polygon_m[0])], _WITHIN, 3)
    for spot in result.unseen:
        (x, y), radius = pixel(spot.position), scale * np.sqrt(spot.area_m2 / np.pi)
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), outline=_UNSEEN, width=3)
    for answer in result.answers:
        if answer.position:
            x, y = pixel(answer.position)
            pen.ellipse((x - 20, y - 20, x + 20, y + 20), outline=_FIND, width=5)
            captions.add(x + 20, y + 20, answer.text, _FIND)

    pen.text((8, 6), title, _INK, font(20))
    key = (
        _LEGEND
        | ({"not seen": _UNSEEN} if result.unseen else {})
        | ({"within": _WITHIN} if polygon_m else {})
    )
    left = 8.0
    for name, color in key.items():
        captions.add(left, _BANNER_PX - 4, name, color)
        left += pen.textlength(name, font(12)) + 16
    return np.asarray(picture)


def _ground(occupancy: OccupancyMap, belief: tuple[OccupancyMap, Floats], xy_m: Floats) -> Pixels:
    def at_pixels(grid: OccupancyMap, values: Floats) -> Floats:
        cells = grid.cell_of(xy_m).clip(0, np.subtract(values.shape, 1))
        return np.asarray(values[cells[..., 0], cells[..., 1], None])

    grey = np.select([occupancy.cells == FREE, occupancy.cells == OCCUPIED], [255.0, 70.0], 215.0)
    grid, mass = belief
    heat = at_pixels(grid, 0.8 * np.sqrt(mass / max(mass.max(), 1e-3)))
    return np.asarray(at_pixels(occupancy, grey) * (1 - heat) + heat * _BELIEF, np.uint8)
