"""One of the things that a search is for, and what fits its description."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.appearance import Example, Shown
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.query import Description, Noun
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import room_signs
from sgg_ros.search.places import Places
from sgg_ros.sensing.poses import gap_to_box_m

_SAME_M, _AS_NEAR_M = 0.3, 0.05
_AT_THE_LANDMARK = 6.0
_NAMELESS_ROOM = 0.1
_SETTLED_NAME = 0.6  # a sink alone makes a room a bathroom, but with less confidence than this
NAMELESS = "thing"


@dataclass(frozen=True)
class Wanted:
    """`label` is the detector's. `text` is what it is called in results.

    One particular thing is `shown` in photos, and gets its `example` once perception has looked at those.
    """

    text: str
    label: str
    description: Description
    shown: Shown | None = field(default=None, repr=False)
    example: Example | None = field(default=None, repr=False, compare=False)

    @property
    def is_plain(self) -> bool:
        """Any instance will do."""
        return not self.description.clauses and not self.description.subject.adjectives

    @property
    def is_nameless(self) -> bool:
        """Only its photos say what it is, so its label ties it to no other search."""
        return self.label == NAMELESS

    def is_called(self, words: Collection[str]) -> bool:
        return self.label in words or bool(self.shown and self.shown.name in words)

    def is_at(self, position_m: Floats, graph: SceneGraph) -> bool:
        """Whether the graph has a thing there that fits the description. A neighbour that fits won't do."""

        def nearest_m(nodes: Iterable[Node]) -> float:
            gaps_m = (float(gap_to_box_m(position_m, node.position, node.size)) for node in nodes)
            return min(gaps_m, default=np.inf)

        any_m = nearest_m(filter(Noun(self.description.subject.label).describes, graph.objects))
        return any_m < _SAME_M and nearest_m(self.description.nodes(graph)) < any_m + _AS_NEAR_M

    def belies_memory(self, position_m: Floats, seen: LocalObject, memory: SceneGraph) -> bool:
        """Whether a thing that used to fit now shows another colour. The graph is slow to change its mind."""
        asked = self.description.subject.adjectives
        return "color" in seen.attributes and any(
            node.attributes.get("color") in asked - {seen.attributes["color"]}
            and gap_to_box_m(position_m, node.position, node.size) < _SAME_M
            for node in filter(self.description.subject.describes, memory.objects)
        )

    def bias(self, places: Places, graph: SceneGraph) -> Floats:
        """A weight for each cell, from the clauses."""
        bias, rooms = np.ones(places.count), [room for room in graph.layer("room") if room.outline]
        for predicate, noun in self.description.clauses:
            named = [room for room in rooms if noun.describes(room)]
            if predicate == "in" and rooms and (named or noun.label in room_signs()):
                # A room gets its name from what is seen in it, so a nameless one may yet prove to be it.
                chance = np.zeros(places.count)
                for room in rooms if noun.label in room_signs() else ():
                    is_open = room.label == "room" or room.confidence < _SETTLED_NAME
                    chance[places.inside(room.outline)] = _NAMELESS_ROOM * is_open
                for room in named:
                    chance[places.inside(room.outline)] = 1
                bias *= chance
            else:
                reach_m = 0.6 if predicate == "next to" else 0.15
                is_near = np.zeros(places.count, bool)
                for node in filter(noun.describes, graph.objects):
                    is_near |= gap_to_box_m(places.centres_m, node.position[:2], node.size[:2]) < reach_m
                bias[is_near] *= _AT_THE_LANDMARK
        return bias
