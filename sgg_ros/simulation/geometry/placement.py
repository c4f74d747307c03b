"""Turn the things of a world file into meshes in the map frame."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from sgg_ros.errors import InputError
from sgg_ros.graph.scene_graph import Vector
from sgg_ros.sensing.poses import Pose2D, transform
from sgg_ros.simulation import furniture
from sgg_ros.simulation.geometry.mesh import Mesh, boxes
from sgg_ros.simulation.geometry.ray_caster import RayCaster
from sgg_ros.simulation.world import Thing, World

MAX_TRIANGLES = 20_000_000  # of all models together; a limit on input


@dataclass(frozen=True, eq=False)
class Body:
    """A thing in its place. `position` and `size` are the centre and sides of a box along the map's axes."""

    thing: Thing
    mesh: Mesh
    position: Vector
    size: Vector


def place_things(world: World) -> tuple[Body, ...]:
    positions_m = np.array([thing.position_m for thing in world.things]).reshape(-1, 2)
    indoors = np.any([room.contains(positions_m) for room in world.rooms], axis=0)
    if any(thing.model for thing in world.things):
        furniture.catalogue()  # A missing package is no mistake of the first thing that needs it.
    _check_size(world)
    bodies, named = [], dict[str | None, Body]()
    for index, thing in enumerate(world.things):
        with _naming(world, index):
            if not indoors[index]:
                raise InputError(f"{list(thing.position_m)} is in no room")
            body = _place(thing, named[thing.rests_on] if thing.rests_on else None)
            if body.position[2] > world.ceiling_m:
                raise InputError(f"most of it is above the ceiling, at {world.ceiling_m} m")
        bodies.append(body)
        named[thing.name] = body
    return tuple(bodies)


def _check_size(world: World) -> None:
    """Refuse too many triangles before the models are copied, since each copy takes memory."""
    triangles = 0
    for index, thing in enumerate(world.things):
        with _naming(world, index):
            triangles += furniture.load_model(thing.model, thing.parts).face_count if thing.model else 0
            if triangles > MAX_TRIANGLES:
                limit = f"{MAX_TRIANGLES:,} triangles"
                raise InputError(f"with it the models pass the limit of {limit}; use boxes")


@contextmanager
def _naming(world: World, index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        thing = world.things[index]
        called = thing.name or thing.label or thing.model or "box"
        raise world.mistake(f"things.{index} ({called})", error) from error


def _place(thing: Thing, support: Body | None) -> Body:
    if thing.model:
        mesh = furniture.load_model(thing.model, thing.parts)
    else:
        mesh = boxes(np.array(thing.boxes_m or [(0, 0, 0, 1, 1, 1)]), "white")
    upright = Rotation.from_euler("xyz", thing.upright_deg, degrees=True).as_matrix()
    mesh = mesh.turned(upright).standing(thing.size_m).tinted(thing.color)
    map_from_thing = Pose2D(*thing.position_m, math.radians(thing.yaw_deg)).matrix()
    if support is None:
        map_from_thing[2, 3] = thing.elevation_m or 0
    else:
        # Several feet, so that it neither sinks into a cushion nor falls between two slats.
        feet_m = (np.array(list(np.ndindex(3, 3, 1))) - (1, 1, 0)) * mesh.bounds_m[1] / 2
        above_m = support.position[2] + support.size[2] if thing.elevation_m is None else thing.elevation_m
        origins_m = transform(map_from_thing, feet_m) + np.array([0, 0, above_m + 0.001])
        drops_m = RayCaster(support.mesh.triangles_m).cast(origins_m, np.array([0, 0, -1.0])).reach
        if np.isnan(drops_m).all():
            raise InputError(f"{thing.rests_on!r} is not under {list(thing.position_m)}")
        map_from_thing[2, 3] = origins_m[0, 2] - np.nanmin(drops_m)
    mesh = mesh.moved(map_from_thing)
    low_m, high_m = mesh.bounds_m
    return Body(thing, mesh, tuple(((low_m + high_m) / 2).tolist()), tuple((high_m - low_m).tolist()))
