"""A small room with two mugs and a teapot, and photos of them that were taken elsewhere."""

from random import Random

from box_worlds import simulator, table
from PIL import Image
from small_flat import saved

from sgg_ros.simulation.snapshot import snapshot
from sgg_ros.simulation.world import Thing

_MUG = {"label": "cup", "model": "Kator Legaz#coffee-mug", "rests_on": "table"}
RED_MUG = _MUG | {"color": "#e04040", "position_m": (2.0, 2.3)}
BLUE_MUG = _MUG | {"color": "#4070d0", "position_m": (1.5, 2.4)}
TEAPOT = {"model": "Scopia#teapot", "rests_on": "table", "position_m": (2.5, 2.4)}


def saved_room(folder):
    rooms = [{"name": "room", "corners_m": [[0, 0], [4, 0], [4, 3], [0, 3]]}]
    wooden = table(2, 2.5) | {"color": "#a07850"}
    return saved(
        simulator(wooden, RED_MUG, BLUE_MUG, TEAPOT, rooms=rooms, start=(2, 0.5)), folder / "room.yaml"
    )


def saved_photo(thing, path):
    """On its side, as a phone stores it."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(snapshot(Thing(**thing), Random(1))).rotate(90, expand=True).save(path, exif=exif)
    return path
