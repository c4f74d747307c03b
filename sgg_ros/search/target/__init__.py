"""What a search is for: one thing or several, each a label or a description, perhaps within a polygon."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import Example, PhotoSet
from sgg_ros.graph.language.matching import Description, Noun
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import Vocabulary, common_name, room_signs
from sgg_ros.search.environment.frontiers import has_open_edge
from sgg_ros.search.environment.place_grid import Places
from sgg_ros.search.target.description import Wanted
from sgg_ros.search.target.parsing import MAX_THINGS, things_named
from sgg_ros.search.target.region import Corners, check_polygon, confinement, room_named
from sgg_ros.sensing.occupancy import OccupancyMap

__all__ = ["MAX_THINGS", "Corners", "Target", "check_polygon", "confinement"]


@dataclass(frozen=True)
class Target:
    """All of `things`. `polygon_m` has the x and y of corners in the map frame, or is empty.

    `room` is the one that the search is confined to. It is also the last clause of each description.
    `user_rooms` are the user's own names for rooms, as far as the target mentions them.
    `sees_furniture` says that the detector has classes for seats and tables, so its silence is a fault.
    """

    things: tuple[Wanted, ...]
    polygon_m: Corners = ()
    room: str = ""
    user_rooms: tuple[str, ...] = field(default=(), compare=False)
    sees_furniture: bool = field(default=True, compare=False)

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
        enrolled: Iterable[PhotoSet] = (),
        any_words: bool = False,
    ) -> "Target":
        """Of "red cup on a table, book and remote".

        `labels` are the detector's. Rooms are those of `graph`, `room_names` and the kinds that fusion names.
        `photos` show the one thing meant. With those, or with `any_words`, a noun need not be a label.
        """
        graph = graph or SceneGraph()
        rooms = sorted({*room_signs(), *room_names, *(node.label for node in graph.layer("room"))} - {"room"})
        room = room_named(room, rooms) if room.strip() else ""
        known = Vocabulary(labels)
        things = things_named(text, known, graph, rooms, room, photos, enrolled, any_words)
        landmarks = {noun.label for thing in things for _, noun in thing.description.clauses}
        user_rooms = (name for name in rooms if common_name(name) in landmarks and name not in room_signs())
        sees_furniture = all(map(known.find, ("chair", "table")))
        return cls(things, tuple(polygon_m), room, tuple(user_rooms), sees_furniture)

    @property
    def shown(self) -> list[PhotoSet]:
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

    def check_polygon_on(self, occupancy: OccupancyMap, may_grow: bool = True) -> None:
        """Off the map, "not found" would come without a look. A map with open edges may be SLAM's first."""
        if not self.polygon_m or occupancy.is_growing or (may_grow and has_open_edge(occupancy)):
            return
        if not (places := Places(occupancy)).inside(self.polygon_m).any():
            (x0, y0), (x1, y1) = places.centres_m.min(axis=0), places.centres_m.max(axis=0)
            raise InputError(
                f"the polygon is off the map, which spans {x0:.1f},{y0:.1f} to {x1:.1f},{y1:.1f}"
            )

    def check_room_in(self, graph: SceneGraph) -> None:
        """A user's name is lost if its point is in no room of the map that `graph` was cut from."""
        known = {"", *room_signs(), *(node.label for node in graph.layer("room"))}
        if lost := {self.room, *self.user_rooms} - known:
            raise InputError(f"no room of this map is named {min(lost)!r}; see fusion.room_names")

    def allows(self, position_m: Sequence[float] | Floats) -> bool:
        xy_m = float(position_m[0]), float(position_m[1])
        return not self.polygon_m or cv2.pointPolygonTest(self._polygon, xy_m, False) >= 0

    @cached_property
    def _polygon(self) -> Floats:
        return np.array(self.polygon_m, np.float32)
