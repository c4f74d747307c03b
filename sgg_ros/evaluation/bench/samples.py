"""Inputs of any size for the commands. Each function writes one into a folder, and returns its path."""

import itertools
import math
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from sgg_ros.evaluation.bench.warehouse import in_rooms, warehouse
from sgg_ros.files import DATA, write_json
from sgg_ros.graph.graph_file import save_graph
from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.sensing.map_file import write_map
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.recordings.folder import INTRINSICS_FILE
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.homes import assemble
from sgg_ros.simulation.homes.floor_space import FloorSpace
from sgg_ros.simulation.homes.furnishing import furnish
from sgg_ros.simulation.homes.layout import NoSpace, Plot
from sgg_ros.simulation.homes.rectangle import Rectangle
from sgg_ros.simulation.homes.small_things import scatter
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.site import Site
from sgg_ros.simulation.world import Door, Room, World, load_world, save_world
from sgg_ros.training.scanned_rooms import SCANS

_ROOM_M = 4.2  # the side of each square room
_KINDS = "living room", "kitchen", "bedroom", "study"  # the rooms' kinds, in turn
_VIEWS = 12  # rendered for a recording; further frames are links to these


def graph(folder: Path, objects: int, objects_a_room: int = 20) -> Path:
    save_graph(in_rooms(warehouse(objects), objects_a_room), path := folder / "graph.json")
    return path


def world(folder: Path, rooms: int) -> Path:
    save_world(_block(rooms), path := folder / "world.yaml", "A block of rooms.")
    return path


def ros_map(folder: Path, rooms: int) -> Path:
    write_map(Site(_block(rooms), RobotProfile()).map, path := folder / "map.yaml")
    return path


def virtualhome(folder: Path, rooms: int) -> Path:
    """Rows of rooms, each with four tables that hold eleven glasses."""
    boxes = []
    for room in range(rooms):
        middle_m = 6.0 * np.array(divmod(room, math.isqrt(rooms)))
        boxes.append(("kitchen", "Rooms", (middle_m[0], 1.25, middle_m[1]), (6.0, 2.5, 6.0)))
        for x_m, y_m in middle_m + list(itertools.product((-1.5, 1.5), repeat=2)):
            boxes.append(("kitchentable", "Furniture", (x_m, 0.4, y_m), (1.4, 0.8, 0.8)))
            places_m = np.linspace(-0.5, 0.5, 11) + x_m
            boxes += [("waterglass", "Props", (at_m, 0.85, y_m), (0.06, 0.1, 0.06)) for at_m in places_m]
    nodes = [
        {"id": id, "class_name": kind, "category": category, "bounding_box": {"center": at_m, "size": size_m}}
        for id, (kind, category, at_m, size_m) in enumerate(boxes)
    ]
    write_json({"nodes": nodes}, path := folder / "scene.json")
    return path


def photos(folder: Path, count: int, megapixels: float = 0.3) -> list[Path]:
    width = round(math.sqrt(megapixels * 1e6 * 4 / 3))
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for path, source in zip(paths, itertools.cycle(sorted(DATA.glob("calibration/*.jpg")))):
        with Image.open(source) as image:
            image.resize((width, width * 3 // 4)).save(path)
    return paths


def labelled_photos(folder: Path, count: int) -> Path:
    """Photos with one made-up box each, which serves only for timing."""
    for name in "images", "ground-truth":
        (folder / name).mkdir()
    for photo in photos(folder / "images", count):
        (folder / "ground-truth" / f"{photo.stem}.txt").write_text("chair 100 100 300 400")
    return folder


def recording(folder: Path, frames: int) -> Path:
    """An RGB-D folder of a robot that turns round and round in the apartment's kitchen."""
    simulator = Simulator(load_world(None), RobotProfile())
    camera = simulator.profile.camera
    intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    np.savetxt(folder / INTRINSICS_FILE, intrinsics)
    for view in range(_VIEWS):
        simulator.pose = Pose2D(7.8, 2.4, math.tau * view / _VIEWS)
        frame = simulator.frame()
        assert frame.depth_m is not None
        depth_mm = np.nan_to_num(1000 * frame.depth_m).astype(np.uint16)
        Image.fromarray(frame.color).save(folder / f"frame-{view}.color.jpg")
        Image.fromarray(depth_mm).save(folder / f"frame-{view}.depth.png", compress_level=1)
        np.savetxt(folder / f"frame-{view}.pose.txt", simulator.map_from_camera)
        for again in range(view + _VIEWS, frames, _VIEWS):
            for file in list(folder.glob(f"frame-{view}.*")):
                (folder / f"frame-{again}{''.join(file.suffixes)}").symlink_to(file)
    return folder


def annotations(folder: Path, images: int) -> Path:
    """Random boxes and relations, eight an image, as the data set `own`. A quarter more are for the test."""
    random, labels = Random(0), Vocabulary().labels

    def image(number: int) -> dict[str, object]:
        corners = [(random.randrange(500), random.randrange(350)) for _ in range(8)]
        objects = [
            {"id": id, "label": random.choice(labels), "box": (x, y, x + 120, y + 120)}
            for id, (x, y) in enumerate(corners)
        ]
        relations = [
            {"subject": id, "predicate": random.choice(["on", "under", "near"]), "object": (id + 1) % 8}
            for id in range(8)
        ]
        return {"image": f"{number}", "width": 640, "height": 480, "objects": objects, "relations": relations}

    for split, count in ("train", images), ("test", images // 4):
        write_json(list(map(image, range(count))), folder / f"{split}.json")
    return folder


def scans(folder: Path, rooms: int) -> Path:
    """Write scans as 3DSSG has them: in each room, three pieces of furniture with three things on each."""
    random, labels, parts = Random(0), Vocabulary().labels[-25:], []
    for room in range(rooms):
        first = 100 * room
        objects = {first + n: random.choice(labels if n > 3 else ["table", "shelf"]) for n in range(1, 13)}
        resting = [(first + n, first + (n - 1) // 3, 0, "standing on") for n in range(1, 13)]
        edges = [*resting, *((first + n, first + n + 1, 0, "close by") for n in (1, 4, 7, 10))]
        parts.append({"scan": f"{room}", "objects": objects | {first: "floor"}, "relationships": edges})
    write_json({"scans": parts}, folder / SCANS)
    return folder


def _block(rooms: int) -> World:
    """Rows of square rooms with the generator's furniture. The first rooms of the rows are joined."""
    random, across, plots = Random(0), math.isqrt(rooms), list[Plot]()
    for number in range(rooms):
        row, column = divmod(number, across)
        outline = Rectangle(column * _ROOM_M, row * _ROOM_M, (column + 1) * _ROOM_M, (row + 1) * _ROOM_M)
        kind = _KINDS[number % len(_KINDS)]
        plots.append(Plot(kind, Room(name=f"{kind} {number}", corners_m=outline.corners_m), outline))
        if number:
            host = plots[number - (1 if column else across)]
            x_m, y_m = outline.corners_m[0]
            door = Door(position_m=(x_m, y_m + 0.75) if column else (x_m + 0.75, y_m))
            host.doors.append(door)
            plots[-1].doors.append(door)
    spaces = [_furnished(plot, random) for plot in plots]
    scatter(spaces, random)
    return assemble(spaces, list(dict.fromkeys(door for plot in plots for door in plot.doors)), random)


def _furnished(plot: Plot, random: Random) -> FloorSpace:
    """Furnish the plot, or make it a study if its doors leave no wall for its own furniture."""
    try:
        return furnish(plot, random)
    except NoSpace:
        return furnish(replace(plot, kind="study"), random)
