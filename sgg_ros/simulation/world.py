"""The world file. Users keep these: add optional keys freely, but never change what a key means."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import shapely
import yaml
from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from sgg_ros.arrays import Floats, Mask
from sgg_ros.errors import InputError, nearest
from sgg_ros.files import DATA, refuse_newer, replacing
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.settings import Settings, read_yaml

FORMAT_VERSION = 1
MAX_SPAN_M = 200  # of all rooms together; a limit on input
_DOOR_TO_WALL_M = 0.05  # how far a door's position may be from the wall that it opens; chosen


def _known_color(color: object) -> object:
    if not isinstance(color, str):
        raise ValueError("give a colour as a CSS name or as '#rrggbb', with the quotes")
    ImageColor.getrgb(color)
    return color


Color = Annotated[str, BeforeValidator(_known_color)]
# Pasted text brings no-break spaces, and a label with one would match no detection.
Name = Annotated[
    str, Field(min_length=1, coerce_numbers_to_str=True), AfterValidator(lambda name: " ".join(name.split()))
]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Point = tuple[Coordinate, Coordinate]
Side = Annotated[float, Field(ge=0.001, le=20)]


def _in_order(corners: tuple[float, ...]) -> tuple[float, ...]:
    half = len(corners) // 2
    if any(low >= high for low, high in zip(corners[:half], corners[half:], strict=True)):
        raise ValueError("give the lowest corner and then the highest")
    return corners


Wall = Annotated[tuple[Coordinate, Coordinate, Coordinate, Coordinate], AfterValidator(_in_order)]
Box = Annotated[tuple[Coordinate, ...], Field(min_length=6, max_length=6), AfterValidator(_in_order)]
Angle = Annotated[float, Field(ge=-360, le=360)]


class Room(Settings):
    """A room of a world file: its outline and its colours."""

    name: Name = Field(description="What the room is called.")
    corners_m: tuple[Point, ...] = Field(min_length=3, max_length=500, description="Its outline.")
    floor: Literal["planks", "tiles", "carpet", "plain"] = Field("planks", description="Floor pattern.")
    floor_color: Color = Field("#a39482", description="Colour of the floor.")
    wall_color: Color = Field("#e8e4dc", description="Colour of the walls.")

    @property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.corners_m)

    @property
    def outline_m(self) -> Floats:
        """(N, 2) corners, anticlockwise, without repeats."""
        corners_m = np.array(self.corners_m)
        corners_m = corners_m[(corners_m != np.roll(corners_m, 1, axis=0)).any(axis=1)]
        return np.asarray(corners_m if self.polygon.exterior.is_ccw else corners_m[::-1])

    @property
    def edges_m(self) -> Floats:
        """(N, 2, 2) start and end of each wall, anticlockwise."""
        return np.stack([corners_m := self.outline_m, np.roll(corners_m, -1, axis=0)], axis=1)

    @property
    def area_m2(self) -> float:
        """The shoelace sum. Shapely's rounds differently, which would change reported areas and limits."""
        (x0_m, x1_m), (y0_m, y1_m) = self.edges_m.T
        return float((x0_m * y1_m - y0_m * x1_m).sum() / 2)

    def contains(self, points_m: Floats) -> Mask:
        """Which of the (..., 2) points lie in the room or on its outline."""
        return np.asarray(shapely.intersects_xy(self.polygon, points_m[..., 0], points_m[..., 1]))

    @model_validator(mode="after")
    def _check_outline(self) -> "Room":
        # Walls may touch, as where an outline runs in to a pillar and back.
        walls = np.asarray(shapely.linestrings(self.edges_m))
        if shapely.STRtree(walls).query(walls, "crosses").size:
            raise ValueError(f"the walls of {self.name!r} cross; list its corners in order around the room")
        if self.area_m2 < 0.25:
            raise ValueError(f"{self.name!r} is smaller than 0.25 square metres")
        return self


class Door(Settings):
    """An opening in the walls at a point on the edge of a room."""

    position_m: Point = Field(description="Middle of the opening, on the edge of a room.")
    width_m: float = Field(0.9, ge=0.3, le=MAX_SPAN_M, description="Width of the opening.")
    height_m: float = Field(2.05, ge=0.3, le=10, description="Height of the opening.")

    def gaps_in(self, walls_m: Floats) -> dict[int, tuple[float, float]]:
        """Which of the (N, 2, 2) walls it opens, and where, as distances from the wall's start."""
        spans_m, offsets_m = walls_m[:, 1] - walls_m[:, 0], self.position_m - walls_m[:, 0]
        lengths_m = np.hypot(*spans_m.T)
        directions = spans_m / lengths_m[:, None]
        along_m = (offsets_m * directions).sum(axis=1)
        starts_m, ends_m = (np.clip(along_m + side * self.width_m, 0, lengths_m) for side in (-0.5, 0.5))
        aside_m = directions[:, 0] * offsets_m[:, 1] - directions[:, 1] * offsets_m[:, 0]
        opened = np.flatnonzero((np.abs(aside_m) <= _DOOR_TO_WALL_M) & (starts_m < ends_m)).tolist()
        return {wall: (starts_m[wall], ends_m[wall]) for wall in opened}


class Thing(Settings):
    """A piece of furniture or a small object: a model or some boxes, and its place."""

    name: Name | None = Field(None, description="What other things call it in `rests_on`.")
    label: Name | None = Field(None, description="Its true class: a detector's label, or any word.")
    model: Name | None = Field(None, description="Catalogue id; without one it is a plain box.")
    parts: tuple[Name, ...] = Field((), description="The model's materials to keep; all by default.")
    upright_deg: tuple[Angle, Angle, Angle] = Field(
        (0, 0, 0), description="Turns about x, y and z, in that order, made before it is sized."
    )
    size_m: tuple[Side, Side, Side] | None = Field(None, description="Width, depth and height.")
    boxes_m: tuple[Box, ...] = Field(
        (), max_length=200, description="Its shape, in place of a model: lowest and highest x, y, z of each."
    )
    color: Color = Field("white", description="Colour of a box; a tint for a model.")
    position_m: Point = Field(description="Middle of its footprint, in the map frame.")
    yaw_deg: Angle = Field(0, description="Anticlockwise turn; at 0 a model's front faces -y.")
    rests_on: Name | None = Field(None, description="An earlier thing, onto which it is lowered.")
    elevation_m: float | None = Field(
        None, ge=-1, le=10, description="Height of its underside; with `rests_on`, where lowering starts."
    )

    @model_validator(mode="before")
    @classmethod
    def _explain_on(cls, values: Any) -> Any:
        # By its letters, the nearest key would be another.
        if isinstance(values, dict) and "on" in values:
            raise ValueError("unknown key 'on'; did you mean 'rests_on'?")
        return values

    @model_validator(mode="after")
    def _check_shape(self) -> "Thing":
        if self.model and self.boxes_m:
            raise ValueError("give a model or boxes_m, not both")
        if self.model is None and (not (self.size_m or self.boxes_m) or self.parts):
            raise ValueError("give a model, or size_m and no parts for a plain box")
        return self


class Start(Settings):
    """The robot's first pose."""

    position_m: Point = Field(description="Where the robot stands.")
    yaw_deg: Angle = Field(0, description="Its heading, anticlockwise from x.")

    @property
    def pose(self) -> Pose2D:
        return Pose2D(*self.position_m, math.radians(math.remainder(self.yaw_deg, 360)))


class World(Settings):
    """The contents of a world file (docs/simulator.md)."""

    format_version: int = Field(ge=1, description="The version of this format that the file follows.")
    ceiling_m: float = Field(2.5, ge=2, le=10, description="Height of the ceiling.")
    rooms: tuple[Room, ...] = Field(min_length=1, max_length=500)
    doors: tuple[Door, ...] = Field((), max_length=1000)
    walls_m: tuple[Wall, ...] = Field(
        (), max_length=100_000, description="More walls, floor to ceiling: lowest and highest x, y of each."
    )
    things: tuple[Thing, ...] = Field((), max_length=5000)
    start: Start
    _source: str = PrivateAttr("world")

    @property
    def floor_area_m2(self) -> float:
        walled_m2 = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self.walls_m)
        return sum(room.area_m2 for room in self.rooms) - walled_m2

    @property
    def labels(self) -> tuple[str, ...]:
        """What the oracle can name here: COCO's classes, and every other label of a thing."""
        coco = Vocabulary()
        own = (thing.label for thing in self.things if thing.label and not coco.find(thing.label))
        return tuple(dict.fromkeys([*coco.labels, *own]))

    @property
    def bounds_m(self) -> Floats:
        """(2, 2) lowest and highest x and y of the rooms."""
        corners_m = np.vstack([room.corners_m for room in self.rooms])
        return np.array([corners_m.min(axis=0), corners_m.max(axis=0)])

    @property
    def edges_m(self) -> Floats:
        """The (N, 2, 2) walls of one room after another."""
        return np.vstack([room.edges_m for room in self.rooms])

    def read_from(self, path: Path) -> "World":
        """Return the world, which now names this file in its errors."""
        self._source = str(path)
        return self

    def mistake(self, key: str, cause: object) -> InputError:
        """The error for a mistake that shows only once the world is built."""
        return InputError(f"{self._source}: {key}: {cause}")

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_formats(cls, values: Any) -> Any:
        return refuse_newer(values, FORMAT_VERSION)

    @field_validator("doors", "walls_m", "things", mode="before")
    @classmethod
    def _allow_empty_lists(cls, items: Any) -> Any:
        return () if items is None else items

    @model_validator(mode="after")
    def _check_plan(self) -> "World":
        if np.ptp(self.bounds_m, axis=0).max() > MAX_SPAN_M:
            raise ValueError(f"rooms: they span more than {MAX_SPAN_M} m; lengths are in metres")
        if self.floor_area_m2 <= 0:
            raise ValueError("walls_m: they cover all the floor, or overlap")
        edges_m = self.edges_m
        for index, door in enumerate(self.doors):
            if not door.gaps_in(edges_m):
                raise ValueError(f"doors.{index}: {list(door.position_m)} is not on the edge of a room")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> "World":
        names: set[str] = set()
        for index, thing in enumerate(self.things):
            if thing.rests_on is not None and thing.rests_on not in names:
                hint = "".join(f"; did you mean {name!r}?" for name in nearest(thing.rests_on, names, 1))
                raise ValueError(f"things.{index}: no earlier thing is named {thing.rests_on!r}{hint}")
            if thing.name in names:
                raise ValueError(f"things.{index}: the name {thing.name!r} is taken")
            if thing.name is not None:
                names.add(thing.name)
        return self


def load_world(path: Path | None) -> World:
    """Read a world file; None gives the shipped apartment."""
    path = DATA / "apartment.yaml" if path is None else path
    return read_yaml(World, path).read_from(path)


def save_world(world: World, path: Path, comment: str) -> None:
    """Write a world as a file that people can read and edit, with one room, door or thing on a line."""
    lines = [f"# {comment}"]
    for key, value in world.model_dump(mode="json", exclude_defaults=True).items():
        if isinstance(value, list):
            lines += ["", f"{key}:", *(f"  - {_one_line(entry)}" for entry in value)]
        else:
            lines += ["", f"{key}: {_one_line(value)}"]
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n")


def _one_line(value: object) -> str:
    # Inside a list, because PyYAML ends a lone number with a document marker.
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]
