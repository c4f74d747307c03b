"""What a search is for: one thing or several, each a label or a description, perhaps within a polygon."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import shapely

from sgg_ros.arrays import Floats
from sgg_ros.errors import InputError
from sgg_ros.graph.appearance import Example, PhotoSet
from sgg_ros.graph.language.matching import Description, Noun
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import ROOMS, Vocabulary, common_name, labels_for
from sgg_ros.search.environment.frontiers import has_open_edge
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.search.target.description import SoughtObject
from sgg_ros.search.target.parsing import things_named
from sgg_ros.search.target.region import Corners, check_polygon, room_named
from sgg_ros.sensing.occupancy import OccupancyMap


@dataclass(frozen=True)
class Target:
    """What a search must find: all of `things`.

    `polygon_m` has the x and y of corners in the map frame, or is empty.
    `room` is the one that the search is confined to. It is also the last clause of each description.
    `user_rooms` are the user's own names for rooms, as far as the target mentions them.
    `sees_furniture` says that the detector has classes for seats and tables, so its silence is a fault.
    """

    things: tuple[SoughtObject, ...]
    polygon_m: Corners = ()
    room: str = ""
    user_rooms: tuple[str, ...] = field(default=(), compare=False)
    sees_furniture: bool = field(default=True, compare=False)

    def __post_init__(self) -> None:
        check_polygon(self.polygon_m)

    @classmethod
    def of(cls, label: str) -> "Target":
        return cls((SoughtObject(label, label, Description(Noun(common_name(label)))),))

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
        takes_photos: bool = True,
    ) -> "Target":
        """Read a text such as "red cup on a table, book and remote".

        `labels` are the detector's. Rooms are those of `graph`, `room_names` and the kinds that fusion names.
        `photos` show the one thing meant. With those, or with `any_words`, a noun need not be a label.
        """
        graph = graph or SceneGraph()
        rooms = sorted({*ROOMS, *room_names, *(node.label for node in graph.layer("room"))} - {"room"})
        room = room_named(room, rooms) if room.strip() else ""
        known = Vocabulary(labels)
        things = things_named(text, known, graph, rooms, room, photos, enrolled, any_words)
        if not takes_photos and any(thing.shown for thing in things):
            raise InputError("a search by example needs the real detector: the oracle sees no pixels")
        landmarks = {noun.label for thing in things for _, noun in thing.description.clauses}
        user_rooms = (name for name in rooms if common_name(name) in landmarks and name not in ROOMS)
        sees_furniture = all(map(known.find, ("chair", "table")))
        return cls(things, tuple(polygon_m), room, tuple(user_rooms), sees_furniture)

    @property
    def shown(self) -> list[PhotoSet]:
        """The photos for `Perception.look_for`, whose answer goes to `with_examples`."""
        return [thing.shown for thing in self.things if thing.shown]

    @property
    def prompts(self) -> list[str]:
        """The words for `Perception.prompt`."""
        return list(dict.fromkeys(label for thing in self.things for label in labels_for(thing.label)))

    def with_examples(self, examples: Sequence[Example]) -> "Target":
        if not (examples or self.shown):
            return self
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

    def check_on(self, occupancy: OccupancyMap, may_grow: bool, graph: SceneGraph | None = None) -> None:
        """Refuse a region that is not on the map, where "not found" would come without a look.

        A map that `may_grow` and has open edges may be SLAM's first. `graph` has the rooms of the map.
        """
        if occupancy.is_growing:
            return
        if self.polygon_m and not (may_grow and has_open_edge(occupancy)):
            places = PlaceGrid(occupancy)
            if not places.inside(self.polygon_m).any():
                (x0, y0), (x1, y1) = places.centres_m.min(axis=0), places.centres_m.max(axis=0)
                raise InputError(
                    f"the polygon is off the map, which spans {x0:.1f},{y0:.1f} to {x1:.1f},{y1:.1f}"
                )
        known = {"", *ROOMS, *(node.label for node in graph.layer("room"))} if graph else None
        if known and (lost := {self.room, *self.user_rooms} - known):
            raise InputError(f"no room of this map is named {min(lost)!r}; see fusion.room_names")

    def allows(self, position_m: Sequence[float] | Floats) -> bool:
        return not self.polygon_m or bool(shapely.intersects_xy(self._polygon, position_m[0], position_m[1]))

    @cached_property
    def _polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.polygon_m)
