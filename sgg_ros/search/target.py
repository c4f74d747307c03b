"""What a search is for: one thing or several, each a label or a description, perhaps within a polygon."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import Example, Shown
from sgg_ros.graph.local_graph import LocalObject
from sgg_ros.graph.query import Description, Noun, parse, phrases, words_of
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, common_name, plain, room_signs, without_article
from sgg_ros.search.places import Places
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.photos import check_count
from sgg_ros.sensing.poses import gap_to_box_m

MAX_THINGS = 10
_SAME_M, _AS_NEAR_M = 0.3, 0.05
_AT_THE_LANDMARK = 6.0
_NAMELESS_ROOM = 0.1
_SETTLED_NAME = 0.6  # a sink alone makes a room a bathroom, but with less confidence than this
_FURTHEST_CORNER_M = 1e5
_FROM_ONE_SIDE = ("left of", "right of", "in front of")
_NAMELESS = "thing"

Corners = tuple[tuple[float, float], ...]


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
        return self.label == _NAMELESS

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


@dataclass(frozen=True)
class Target:
    """All of `things`. `polygon_m` has the x and y of corners in the map frame, or is empty.

    `room` is the one that the search is confined to. It is also the last clause of each description.
    """

    things: tuple[Wanted, ...]
    polygon_m: Corners = ()
    room: str = ""

    def __post_init__(self) -> None:
        check_polygon(self.polygon_m)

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
        room_names: Iterable[str] = (),
        *,
        photos: Sequence[bytes] = (),
        enrolled: Iterable[Shown] = (),
        any_words: bool = False,
    ) -> "Target":
        """Of "red cup on a table, book and remote".

        `labels` are the detector's. Rooms are those of `graph`, `room_names` and the kinds that fusion names.
        `photos` show the one thing meant. With those, or with `any_words`, a noun need not be a label.
        """
        known, graph = Vocabulary(labels), graph or SceneGraph()
        named = {thing.name: thing for thing in reversed(list(enrolled))}  # the first of a name stands
        vocabulary = Vocabulary([*reversed(named), *known.labels])
        rooms = sorted({*room_signs(), *room_names, *(node.label for node in graph.layer("room"))} - {"room"})
        room = _room(room, rooms) if room.strip() else ""
        confined = (("in", Noun(common_name(room))),) if room else ()
        things: dict[tuple[str, Description], Wanted] = {}
        parts = _parts(text if plain(text) or not photos else _NAMELESS, vocabulary)
        if photos and len(parts) > 1:
            raise InputError(
                "photos show one thing; enrol each of several under a name, and ask for the names"
            )
        for part in parts:
            asked = _asked(part, graph, vocabulary, rooms, any_words or bool(photos))
            for predicate, _ in asked.clauses:
                if predicate in _FROM_ONE_SIDE:
                    raise InputError(f"{predicate!r} depends on where one stands; say 'next to'")
            label, description = asked.subject.own_label, Description(asked.subject, asked.clauses + confined)
            called = without_article(part) if asked.clauses or asked.subject.adjectives else label
            shown = _shown(label, named.get(label), photos, known)
            things.setdefault((label, description), Wanted(called, label, description, shown))
        return cls(tuple(things.values()), tuple(polygon_m), room)

    @property
    def shown(self) -> list[Shown]:
        """For `Perception.look_for`, whose answer goes to `with_examples`."""
        return [thing.shown for thing in self.things if thing.shown]

    @property
    def prompts(self) -> list[str]:
        """For `Perception.prompt`."""
        return list(dict.fromkeys(thing.label for thing in self.things))

    def with_examples(self, examples: Sequence[Example]) -> "Target":
        things = list(self.things)
        indices = [index for index, thing in enumerate(things) if thing.shown]
        for index, example in zip(indices, examples, strict=True):
            thing, label = things[index], example.label
            subject = replace(thing.description.subject, label=common_name(label), own_label=label)
            description = replace(thing.description, subject=subject)
            things[index] = replace(thing, label=label, description=description, example=example)
        return replace(self, things=tuple(things))

    @property
    def text(self) -> str:
        return ", ".join(thing.text for thing in self.things)

    @property
    def title(self) -> str:
        """The text, with the confinement."""
        within = [self.room] * bool(self.room) + ["the polygon"] * bool(self.polygon_m)
        return f"{self.text} (within {' and '.join(within)})" if within else self.text

    def check_polygon_on(self, occupancy: OccupancyMap) -> None:
        """Off the map, "not found" would come without a look."""
        if not self.polygon_m or occupancy.is_growing:
            return
        if not (places := Places(occupancy)).inside(self.polygon_m).any():
            (x0, y0), (x1, y1) = places.centres_m.min(axis=0), places.centres_m.max(axis=0)
            raise InputError(
                f"the polygon is off the map, which spans {x0:.1f},{y0:.1f} to {x1:.1f},{y1:.1f}"
            )

    def check_room_in(self, graph: SceneGraph) -> None:
        """A user's name is lost if its point is in no room of the map that `graph` was cut from."""
        if self.room and self.room not in {*room_signs(), *(node.label for node in graph.layer("room"))}:
            raise InputError(f"no room of this map is named {self.room!r}; see fusion.room_names")

    def allows(self, position_m: Sequence[float] | Floats) -> bool:
        xy_m = float(position_m[0]), float(position_m[1])
        return not self.polygon_m or cv2.pointPolygonTest(self._polygon, xy_m, False) >= 0

    @cached_property
    def _polygon(self) -> Floats:
        return np.array(self.polygon_m, np.float32)


def confinement(text: str) -> tuple[str, Corners]:
    """The room's name or the polygon that `text` is: "kitchen", or "0,0 4,0 4,3"."""
    words = re.findall(r"[^\s,;()\[\]]+", text)
    if len(words) < 2 or not re.match(r"[-+.\d]+$", words[0]) or ("," not in text and len(words) < 6):
        return text.strip(), ()
    try:
        corners_m = tuple(zip(map(float, words[::2]), map(float, words[1::2]), strict=True))
    except ValueError as error:
        raise InputError(f"{text!r} is not a polygon; give its corners as in '0,0 4,0 4,3'") from error
    check_polygon(corners_m)
    return "", corners_m


def check_polygon(corners_m: Corners) -> None:
    if not (np.abs(corners_m) <= _FURTHEST_CORNER_M).all():
        raise InputError(
            f"a polygon's corners must be numbers within {_FURTHEST_CORNER_M:.0f} m of the origin"
        )
    if corners_m and cv2.contourArea(np.array(corners_m, np.float32)) <= 0.01:
        raise InputError("a polygon needs three or more corners, in order, around some area")


def _asked(
    text: str, graph: SceneGraph, subjects: Vocabulary, rooms: Sequence[str], any_words: bool
) -> Description:
    """With `any_words`, what is not understood becomes a label: the first noun, or else all of it."""
    new = [phrases(text, words_of(graph)[1])[0], plain(text)] if any_words and plain(text) else []
    for vocabulary in (subjects, *(Vocabulary([*subjects.labels, without_article(each)]) for each in new)):
        try:
            return parse(text, graph, vocabulary, rooms)
        except InputError as error:
            refusal = error
    raise refusal


def _shown(label: str, enrolled: Shown | None, photos: Sequence[bytes], known: Vocabulary) -> Shown | None:
    if enrolled:
        check_count(len(enrolled.photos) + len(photos))
        return Shown(label, (*enrolled.photos, *photos), known.find(enrolled.kind) or enrolled.kind)
    return Shown(label, tuple(photos), "" if label == _NAMELESS else label) if photos else None


def _parts(text: str, vocabulary: Vocabulary) -> list[str]:
    """A label may have a comma or an "and" of its own, but "tv, remote" is not a tv remote."""
    is_label = (label := vocabulary.find(text)) and re.search("[,;&]", label)
    parts = [
        plain(part)
        for piece in ([text] if is_label else re.split("[,;&]", text))
        for part in ([piece] if vocabulary.find(piece) else re.split(r"(?i)\band\b", piece))
        if plain(part)
    ]
    if len(parts) > MAX_THINGS:
        raise InputError(f"a search takes at most {MAX_THINGS} things, not {len(parts)}")
    return parts or [text]


def _room(name: str, known: Sequence[str]) -> str:
    if (label := Vocabulary(known).find(name)) is None:
        raise InputError(f"unknown room {name!r}; the known ones are {', '.join(known)}")
    return label
