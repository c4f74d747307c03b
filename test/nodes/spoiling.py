"""Every way to get one field of a message wrong, and requests that no node can serve."""

import copy
import math
from array import array
from functools import reduce

import numpy as np
from geometry_msgs.msg import Point, Point32, Polygon
from sensor_msgs.msg import CompressedImage
from sgg_ros.action import Search
from sgg_ros.msg import PastFind, Shown
from sgg_ros.srv import GraphFile, NoteFind, Query

_NOT_FINITE = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}
_WRONG = {"float": _NOT_FINITE, "double": _NOT_FINITE, "string": {"empty": ""}}
_WRONG |= dict.fromkeys(["uint32", "int64"], {"zero": 0, "huge": 2**31 - 1})  # noqa: RUF024


def _polygon(*corners_m):
    return Polygon(points=[Point32(x=float(x_m), y=float(y_m)) for x_m, y_m in corners_m])


BAD_GOALS = [
    Search.Goal(),
    Search.Goal(target="\0\n"),
    Search.Goal(target="cup " * 10_000),
    Search.Goal(target="cup", room="attic"),
    Search.Goal(target="cup", planner="luck"),
    Search.Goal(target="cup", explore=True),
    Search.Goal(target="cup", polygon=_polygon((0, 0), (9, 0))),
    Search.Goal(target="cup", polygon=_polygon((0, 0), (9, 0), (9, math.nan))),
    Search.Goal(target="cup", polygon=_polygon((0, 0), (9, 0), (math.inf, 9))),
    Search.Goal(target="cup", like=[CompressedImage(format="jpeg", data=b"\xff\xd8\xff")]),
    Search.Goal(target="cup", enrolled=[Shown()]),
]
BAD_CALLS = [
    (Query, "sgg/query", {"text": "\0"}),
    (Query, "sgg/query", {"text": "cup on " * 10_000}),
    (GraphFile, "sgg/save", {"name": ""}),
    (GraphFile, "sgg/load", {"name": ""}),
    (GraphFile, "sgg/load", {"name": "missing.json"}),
    (NoteFind, "sgg/note_find", {"find": PastFind()}),
    (NoteFind, "sgg/note_find", {"find": PastFind(label="cup", position=Point(x=math.nan))}),
]


def faults_of(message, path=()):
    """Paths and wrong values, by names such as `objects.0.points: nan`. Of a list, the first item only."""
    faults = {}
    for field, kind in message.get_fields_and_field_types().items():
        value, here = getattr(message, field), (*path, field)
        wrong = _WRONG.get(kind, {})
        if kind == "builtin_interfaces/Time":
            wrong = {"zero": type(value)()}
        elif hasattr(value, "get_fields_and_field_types"):
            faults |= faults_of(value, here)
        elif isinstance(value, list | array | np.ndarray) and len(value):
            if kind.startswith("sequence"):
                wrong = {"empty": value[:0], "short": value[:-1]}
            if isinstance(value[0], float):
                wrong = wrong | {name: _filled(value, number) for name, number in _NOT_FINITE.items()}
            elif isinstance(value[0], str):
                wrong = wrong | {"blank": ["", *value[1:]]}
            elif hasattr(value[0], "get_fields_and_field_types"):
                faults |= faults_of(value[0], (*here, 0))
        faults |= {f"{'.'.join(map(str, here))}: {name}": (here, each) for name, each in wrong.items()}
    return faults


def spoiled(message, fault):
    message, ((*above, field), value) = copy.deepcopy(message), fault
    holder = reduce(lambda part, step: part[0] if step == 0 else getattr(part, step), above, message)
    setattr(holder, field, value)
    return message


def _filled(values, number):
    return np.full_like(values, number) if isinstance(values, np.ndarray) else [number] * len(values)
