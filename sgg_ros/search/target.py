"""What a search is for: one thing or several, each a label or a description, perhaps within a polygon."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.query import Description, Noun, parse
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, common_name, plain, room_signs
from sgg_ros.search.places import Places
from sgg_ros.sensing.poses import gap_to_box_m

MAX_THINGS = 10
_SAME_M = 0.3
_AT_THE_LANDMARK = 6.0
_NAMELESS_ROOM = 0.1


@dataclass(frozen=True)
class Wanted:
    """`label` is the detector's. `text` is what it is called in results."""

    text: str
    label: str
    description: Description

    @property
    def is_plain(self) -> bool:
        """Any instance will do."""
        return not self.description.clauses and not self.description.subject.adjectives

    def is_at(self, position_m: Floats, graph: SceneGraph) -> bool:
        """Whether the graph has a thing there that fits the description."""
        nodes = self.description.nodes(graph)
        return any(gap_to_box_m(position_m, node.position, node.size) < _SAME_M for node in nodes)

    def bias(self, places: Places, graph: SceneGraph) -> Floats:
        """A weight for each cell, from the clauses."""
        bias, rooms = np.ones(places.count), [room for room in graph.layer("room") if room.outline]
        for predicate, noun in self.description.clauses:
            named = [room for room in rooms if noun.describes(room)]
            if predicate == "in" and rooms and (named or noun.label in room_signs()):
                # A room gets its name from what is seen in it, so a nameless one may yet prove to be it.
                chance = np.zeros(places.count)
                for room in rooms if noun.label in room_signs() else ():
                    chance[places.inside(room.outline)] = _NAMELESS_ROOM * (room.label == "room")
                for room in named:
                    chance[places.inside(room.outline)] = 1
                bias *= chance
            else:
                reach_m = 0.6 if predicate == "next to" else 0.15
                for node in filter(noun.describes, graph.objects):
                    bias[gap_to_box_m(places.centres_m, node.position[:2], node.size[:2]) < reach_m] *= (
                        _AT_THE_LANDMARK
                    )
        return bias


@dataclass(frozen=True)
class Target:
    """All of `things`. `polygon_m` has the x and y of corners in the map frame, or is empty."""

    things: tuple[Wanted, ...]
    polygon_m: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        if self.polygon_m and not (
            np.isfinite(self._polygon).all() and cv2.contourArea(self._polygon) > 0.01
        ):
            raise InputError("a polygon needs three or more corners, in order, around some area")

    @classmethod
    def of(cls, label: str) -> "Target":
        return cls((Wanted(label, label, Description(Noun(common_name(label)))),))

    @classmethod
    def parse(
        cls,
        text: str,
        labels: Iterable[str] | None = None,
        graph: SceneGraph | None = None,
        room: str = "",
        polygon_m: Sequence[tuple[float, float]] = (),
    ) -> "Target":
        """Of "red cup on a table, book and remote". `labels` are the detector's; `graph` names the rooms."""
        vocabulary, graph = Vocabulary(labels), graph or SceneGraph()
        parts = [text] if vocabulary.find(text) else re.split(r"[,;&]|\band\b", text, flags=re.IGNORECASE)
        parts = [plain(part) for part in parts if plain(part)] or [text]
        if len(parts) > MAX_THINGS:
            raise InputError(f"a search takes at most {MAX_THINGS} things, not {len(parts)}")
        confined = (("in", _room(room, graph)),) if room.strip() else ()
        things = {}
        for part in parts:
            asked = parse(part, graph, vocabulary)
            label = vocabulary.resolve(asked.subject.label)
            description = Description(asked.subject, asked.clauses + confined)
            things[description] = Wanted(
                part if asked.clauses or asked.subject.adjectives else label, label, description
            )
        return cls(tuple(things.values()), tuple(polygon_m))

    @property
    def text(self) -> str:
        return ", ".join(thing.text for thing in self.things)

    def allows(self, position_m: Sequence[float] | Floats) -> bool:
        xy_m = float(position_m[0]), float(position_m[1])
        return not self.polygon_m or cv2.pointPolygonTest(self._polygon, xy_m, False) >= 0

    @cached_property
    def _polygon(self) -> Floats:
        return np.array(self.polygon_m, np.float32)


def _room(name: str, graph: SceneGraph) -> Noun:
    known = sorted({*room_signs(), *(room.label for room in graph.layer("room"))} - {"room"})
    if (label := Vocabulary(known).find(name)) is None:
        raise InputError(f"unknown room {name!r}; the known ones are {', '.join(known)}")
    return Noun(common_name(label))
