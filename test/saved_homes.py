"""Graphs as fusion saves them, from a few words."""

from itertools import count

from sgg_ros.graph.local_graph import Relation
from sgg_ros.graph.scene_graph import Node, SceneGraph

FLAT = [
    {"oven": [], "refrigerator": [], "sink": [], None: ["banana", "bowl"]},
    {"couch": ["remote"], "dining table": ["cup", "keyboard"]},
    {"bed": ["teddy bear"], None: ["book"]},
    {"toilet": [], "sink": []},
]


def saved_graph(rooms):
    """A room maps each piece of furniture to what is on it. `None` is a surface that no furniture owns.

    Rooms are 4 m wide, in a row, and each piece takes 1 m of that.
    """
    ids, nodes, relations = count(), [], []

    def add(layer, label, x_m, room=None):
        outline = ((x_m, 0), (x_m + 1, 0), (x_m + 1, 1), (x_m, 1)) if layer == "surface" else ()
        nodes.append(Node(next(ids), layer, label, (x_m + 0.5, 0.5, 0.8), (1, 1, 0.1), 1.0, outline=outline))
        relations.extend([Relation(nodes[-1].id, "in", room, 1.0)] if room is not None else [])
        return nodes[-1].id

    for index, contents in enumerate(rooms):
        room = add("room", "room", 4 * index)
        for x_m, (furniture, things) in enumerate(contents.items(), 4 * index):
            top = add("surface", "surface", x_m, room)
            if furniture:
                relations.append(Relation(top, "part of", add("object", furniture, x_m, room), 1.0))
            relations += [Relation(add("object", thing, x_m, room), "on", top, 1.0) for thing in things]
    return SceneGraph(nodes=tuple(nodes), relations=tuple(relations))
