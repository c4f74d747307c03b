"""A photo of a thing as its owner might take it: by hand, on a table in some other room, in other light."""

import math
from random import Random

import numpy as np

from sgg_ros.arrays import Pixels
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.geometry.renderer import Renderer
from sgg_ros.simulation.geometry.scene import Scene
from sgg_ros.simulation.homes.stock import stock
from sgg_ros.simulation.world import FORMAT_VERSION, Room, Start, Thing, World

_TABLE_COLORS = ("#b08858", "#6a4a30", "#d8d4cc", "#8c9098", "#48607a")  # one is drawn for each photo
_TABLE_M = (1.4, 1.1, 0.7)  # the table's width, depth and height
_FOV_DEG = 55  # of a phone's camera; estimate
_FILLS = (0.35, 0.6)  # the thing's longest side, as a share of the photo's height
_TILT_DEG = (20, 50)  # the least and most that the camera looks down; chosen
_TURN_DEG = 60  # the most that it stands to one side of the thing's front; chosen
_OFF_CENTRE_DEG = 4  # the most that it aims past the thing; chosen
_EXPOSURE = 0.2  # the largest error of brightness, as a share; chosen
_WHITE_BALANCE = 0.06  # the same for red against blue; chosen


def snapshot(thing: Thing, random: Random) -> Pixels:
    scene = Scene(_room_with(thing, random))
    body = scene.bodies[1]
    range_m = max(body.size) / random.uniform(*_FILLS) / (1.5 * math.tan(math.radians(_FOV_DEG / 2)))
    tilt_deg, yaw_deg = random.uniform(*_TILT_DEG), 90 + random.uniform(-_TURN_DEG, _TURN_DEG)
    tilt_rad, yaw_rad = math.radians(tilt_deg), math.radians(yaw_deg)
    hand = RobotProfile(
        camera_height_m=body.position[2] + range_m * math.sin(tilt_rad),
        camera_tilt_deg=tilt_deg + random.uniform(-_OFF_CENTRE_DEG, _OFF_CENTRE_DEG),
        camera_fov_deg=_FOV_DEG,
        image_width=640,
        image_height=480,
    )
    back_m, aside_rad = range_m * math.cos(tilt_rad), math.radians(random.uniform(-1, 1) * _OFF_CENTRE_DEG)
    pose = Pose2D(-back_m * math.cos(yaw_rad), -back_m * math.sin(yaw_rad), yaw_rad + aside_rad)
    color, _ = Renderer(scene).render(hand.camera, pose.matrix() @ hand.base_from_camera)
    warmth = random.uniform(-_WHITE_BALANCE, _WHITE_BALANCE)
    gains = random.uniform(1 - _EXPOSURE, 1 + _EXPOSURE) * np.array([1 + warmth, 1, 1 - warmth])
    return np.asarray((color * gains).clip(0, 255), np.uint8)


def _room_with(thing: Thing, random: Random) -> World:
    """The thing is in the middle of the table, and something else lies behind it."""
    table = Thing(name="table", size_m=_TABLE_M, position_m=(0, 0), color=random.choice(_TABLE_COLORS))
    others = [piece for piece in stock().small_things.values() if piece.label != thing.label]
    clutter = random.choice(others).draw("", random).thing
    on_table = {"rests_on": "table", "elevation_m": None, "yaw_deg": 0, "name": None}
    return World(
        format_version=FORMAT_VERSION,
        rooms=(Room(name="room", corners_m=((-3, -3), (3, -3), (3, 2), (-3, 2))),),
        things=(
            table,
            thing.model_copy(update=on_table | {"position_m": (0, 0)}),
            clutter.model_copy(update=on_table | {"position_m": (random.uniform(-0.5, 0.5), 0.42)}),
        ),
        start=Start(position_m=(0, -2)),
    )
