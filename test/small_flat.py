"""Three rooms in a row, with a table at each end and the robot in the middle."""

from box_worlds import box, cup, simulator, table

ROOMS = [
    {"name": name, "corners_m": [[x, 0], [x + 4, 0], [x + 4, 4], [x, 4]]}
    for name, x in [("bedroom", 0), ("hall", 4), ("study", 8)]
]
WEST_M, EAST_M = (2.8, 3.2), (10.5, 3.2)
BED = box("bed", 0.8, 1.2, [1.4, 2, 0.5], name="bed")
RED_CUP = cup(*WEST_M, "west") | {"color": "red"}
BLUE_CUP = cup(*EAST_M, "east") | {"color": "blue"}
EAST_END = "8,0 12,0 12,4 8,4"


def flat(*things):
    return even_flat(BED, *things, west_m=WEST_M)


def even_flat(*things, west_m=(1.5, 3.2)):
    """The same at both ends."""
    tables = table(*west_m, name="west"), table(*EAST_M, name="east")
    doors = [{"position_m": [4, 1]}, {"position_m": [8, 1]}]
    return simulator(*tables, *things, rooms=ROOMS, doors=doors, start=(6, 1))


def saved(sim, path):
    path.write_text(sim.world.model_dump_json(exclude_unset=True))
    return path
