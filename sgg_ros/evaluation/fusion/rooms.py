"""The names of a graph's rooms against the truth."""

import shapely

from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.simulation.true_graph import kind_of_room
from sgg_ros.simulation.world import World


def named_rightly(graph: SceneGraph, world: World) -> list[bool]:
    """For each true room, whether the graph's room that covers most of it has its kind as a label."""
    rooms = [(shapely.Polygon(room.outline).buffer(0), room.label) for room in graph.layer("room")]
    results = []
    for room in world.rooms:
        floor = shapely.Polygon(room.outline_m)
        _, label = max(
            ((floor.intersection(outline).area, label) for outline, label in rooms), default=(0, "")
        )
        results.append(label == kind_of_room(room.name))
    return results
