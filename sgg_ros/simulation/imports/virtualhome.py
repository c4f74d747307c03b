"""An apartment of VirtualHome (Puig et al., CVPR 2018) as a world of boxes."""

from collections import Counter
from pathlib import Path

import numpy as np

from sgg_ros.errors import InputError
from sgg_ros.graph.vocabulary import Vocabulary, kind_of
from sgg_ros.settings import validate
from sgg_ros.simulation import maps
from sgg_ros.simulation.geometry.scene import Scene
from sgg_ros.simulation.homes.layout import room_names
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.imports.boxed_nodes import CONTAINERS, REACH_M, boxed, holds
from sgg_ros.simulation.imports.ros_map import roomiest
from sgg_ros.simulation.imports.scene_nodes import SceneNode, nearby, read_nodes
from sgg_ros.simulation.world import FORMAT_VERSION, World

_STRUCTURE = {"Rooms", "Walls", "Floor", "Floors", "Ceiling", "Doors", "Windows", "Characters"}
# Their boxes are mostly air, and would hide what is really in plain view.
_FITTINGS = {"ceilinglamp", "curtains", "stall", "rug", "hanger", "faucet", "towelrack"}
_LABELS = {  # the detector's label for each class that the vocabulary does not know
    "coffeetable": "dining table",
    "condimentbottle": "bottle",
    "cpuscreen": "tv",
    "cupcake": "cake",
    "cutleryfork": "fork",
    "cutleryknife": "knife",
    "dishbowl": "bowl",
    "dishwashingliquid": "bottle",
    "hairproduct": "bottle",
    "kitchentable": "dining table",
    "orchid": "potted plant",
    "poundcake": "cake",
    "remotecontrol": "remote",
    "waterglass": "cup",
}
_SAME_WALL_M = 0.15  # sides of rooms that are this near are one wall; chosen
_ROBOT_HEIGHT_M = 2.0  # the start leaves room for a robot of this height; chosen


def read_virtualhome(path: Path) -> tuple[World, dict[str, int]]:
    """The world, and how many things were left out for each reason."""
    nodes, unplaced = read_nodes(path)
    rooms = _rooms(nodes, path)
    stock = [node for node in nodes if node.category not in _STRUCTURE]
    closed = [node for node in stock if node.closed and node.kind in CONTAINERS]
    stalls = [node for node in stock if node.kind == "stall"]
    floors = [room.grown(-0.001) for room in rooms.values()]
    vocabulary, kept, left_out = Vocabulary(), {}, Counter({"without a position": unplaced})
    for node, containers in zip(stock, nearby(stock, closed + stalls, REACH_M), strict=True):
        label = _LABELS.get(node.kind) or vocabulary.find(node.kind[:100])
        is_furniture = node.kind in CONTAINERS or kind_of(label or "").is_furniture
        if node.kind in _FITTINGS:
            left_out["fittings"] += 1
        elif not is_furniture and any(holds(container, node) for container in containers):
            left_out[f"in closed furniture, {'labelled' if label else 'unlabelled'}"] += 1
        elif not any(room.holds(Rectangle.at(node.centre_m[:2].tolist())) for room in floors):
            left_out["outside the rooms"] += 1
        else:
            kept[node] = label
    first = next(iter(rooms.values()))
    contents = {
        "format_version": FORMAT_VERSION,
        "rooms": [{"name": name, "corners_m": room.corners_m} for name, room in rooms.items()],
        "doors": [door for node in nodes if node.kind == "doorjamb" and (door := _door(node, rooms))],
        "things": [
            boxed(node, around, list(rooms.values())) | {"label": kept[node]}
            for node, around in zip(kept, nearby(list(kept), list(kept), REACH_M), strict=True)
        ],
        "start": {"position_m": first.centre_m},
    }
    world = validate(World, contents, path).read_from(path)
    start = roomiest(maps.body_map(Scene(world), maps.bare_floor(world), _ROBOT_HEIGHT_M), path)
    return world.model_copy(update={"start": start}), dict(+left_out)


def _rooms(nodes: list[SceneNode], path: Path) -> dict[str, Rectangle]:
    """The rooms, drawn around their floor tiles, since a room's own box takes in doors that swing out."""
    rooms = [node for node in nodes if node.category == "Rooms"]
    tiles = [node for node in nodes if node.kind == "floor"]
    tiled = {room: list[SceneNode]() for room in rooms}
    for tile in tiles:
        # Where boxes overlap, a tile belongs to the room that is listed just before it.
        if around := [room for room in rooms if tile.is_over(room)]:
            tiled[min(around, key=lambda room: (room.id > tile.id, abs(tile.id - room.id)))].append(tile)
    if not rooms:
        raise InputError(f"{path}: no node of the category 'Rooms' has a bounding_box")
    bounds_m = np.array(
        [
            [np.min([tile.low_m for tile in own], axis=0), np.max([tile.high_m for tile in own], axis=0)]
            for own in (tiled[room] or [room] for room in rooms)
        ]
    )[..., :2]
    # The artists set rooms side by side by eye.
    for sides_m in np.moveaxis(bounds_m, -1, 0):
        for side_m in sides_m.flat:
            sides_m[np.abs(sides_m - side_m) < _SAME_WALL_M] = round(side_m, 2)
    names = room_names([room.kind.replace("livingroom", "living room") for room in rooms])
    return {name: Rectangle(*box_m.ravel().tolist()) for name, box_m in zip(names, bounds_m, strict=True)}


def _door(jamb: SceneNode, rooms: dict[str, Rectangle]) -> dict[str, object] | None:
    """The keys of a door between two rooms; None for a front door, which stays shut."""
    middle = Rectangle.at(jamb.centre_m[:2].tolist())
    joined = [room for room in rooms.values() if room.grown(_SAME_WALL_M).holds(middle)]
    if len(joined) != 2:
        return None
    wall = joined[0].common(joined[1])
    position_m = np.clip(jamb.centre_m[:2], wall[:2], wall[2:]).round(2).tolist()
    return {"position_m": position_m, "width_m": round(float(jamb.size_m[:2].max()), 2)}
