"""The files that the manual takes its reader to have."""

import re
import shutil
from functools import cache

import numpy as np
from graph.layered_home import HOME
from own_things import RED_MUG, saved_photo
from sensing.recordings import scene
from tabletops import write_tabletops

from sgg_ros.files import DATA
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.sensing.images import write_color
from sgg_ros.sensing.map_file import write_map
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.gazebo.export import export_world
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.site import Site
from sgg_ros.simulation.world import load_world


def _apartment():
    return Simulator(load_world(None), RobotProfile())


@cache
def _coffee_table():
    """Frames of the apartment's cup on its table, from along an arc, each with its pose."""
    simulator, frames = _apartment(), []
    for angle in np.linspace(-0.5, 0.7, 8):
        simulator.pose = Pose2D(1.9 + 1.6 * np.cos(angle), 2.2 + 1.6 * np.sin(angle), angle + np.pi)
        frames.append((simulator.frame(), simulator.map_from_camera))
    return frames


def _photo(path):
    write_color(_coffee_table()[4][0].color, path)


def _bag(path, first_s=1):
    messages = [("/camera/color/camera_info", scene.info("eye", _coffee_table()[0][0].camera))]
    for time_s, (frame, pose) in enumerate(_coffee_table(), first_s):
        head = scene.header(time_s, "eye")
        messages += [
            ("/camera/color/image_raw", scene.raw(head, frame.color, "rgb8")),
            ("/camera/depth/image_raw", scene.depth_msg(head, frame.depth_m, "32FC1")),
            ("/tf", scene.tf(time_s, "map", "eye", pose)),
        ]
    return scene.write_bag(path, messages)


def _mcap(path):
    next(_bag(path.with_suffix(""), 100).glob("*.mcap")).rename(path)


def _house(path):
    export_world(Site(load_world(None), RobotProfile()), path.parent).rename(path)


def _graphs(path):
    path.mkdir()
    save_graph(HOME, path / "home.json")


def _guesses(path):
    path.write_bytes((write_tabletops(path.with_suffix("")) / "test.json").read_bytes())


MAKERS = {
    "photo.jpg": _photo,
    "photos": lambda path: shutil.copytree(DATA / "calibration", path),
    "mug.jpg": lambda path: saved_photo(RED_MUG | {"color": "white"}, path),
    "my_bag": _bag,
    "next_day.mcap": _mcap,
    "home.json": lambda path: save_graph(HOME, path),
    "graphs": _graphs,
    "home.yaml": lambda path: shutil.copy(DATA / "apartment.yaml", path),
    "map.yaml": lambda path: write_map(_apartment().map, path),
    "house.sdf": _house,
    "house.yaml": lambda path: write_map(_apartment().map, path),
    "video.avi": scene.write_video,
    "webcam.yaml": lambda path: path.write_text(scene.CALIBRATION),
    "DIR": write_tabletops,
    "guesses.json": _guesses,
    "row.yaml": lambda path: path.write_text("fusion: {relations: geometry}"),
}


def provide(folder, text):
    """Make the files that `text` names."""
    for name in MAKERS.keys() & set(re.findall(r"[\w.]+", text)):
        MAKERS[name](folder / name)
