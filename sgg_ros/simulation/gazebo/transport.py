"""A program for Gazebo's own Python, which has bindings that ours cannot load. It imports nothing of ours.

Its argument is the table of topics, as JSON. On both pipes a message is a line of JSON, with the topic's ROS
name and the ROS message's fields; the `size` bytes after the line are an image's data.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from threading import Lock
from typing import Any

import gz

_ENCODINGS = {"RGB_INT8": "rgb8", "R_FLOAT32": "32FC1"}  # ROS's name for each pixel format
_writing = Lock()


def main(table: list[dict[str, str]]) -> None:
    # Gazebo's libraries print to standard output too.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    node, publishers = _newest("transport").Node(), {}
    for row in table:
        name = row["gz_type_name"].rpartition(".")[2]
        kind = getattr(import_module(f"{_newest('msgs').__name__}.{name.lower()}_pb2"), name)
        if row["direction"] == "ROS_TO_GZ":
            publishers[row["ros_topic_name"]] = node.advertise(row["gz_topic_name"], kind), kind
        else:
            relay = partial(_write, out, row["ros_topic_name"], _ROS_FIELDS[name])
            node.subscribe(kind, row["gz_topic_name"], relay)
    for line in sys.stdin:
        message = json.loads(line)
        publisher, kind = publishers[message["topic"]]
        publisher.publish(kind(**message["fields"]))
    # Gazebo keeps the last velocity that it heard, so the robot would drive on with no one steering.
    for publisher, kind in publishers.values():
        publisher.publish(kind())
    time.sleep(0.2)
    os._exit(0)  # the bindings can hang while their threads are torn down


def _newest(library: str) -> Any:
    """Up to Ionic, a module's name ends in its version."""
    names = [each.name for each in iter_modules(gz.__path__) if re.fullmatch(rf"{library}\d*", each.name)]
    return import_module("gz." + max(names or [library], key=lambda name: int(name[len(library) :] or 999)))


def _write(out: Any, topic: str, fields_of: Callable[[Any], dict[str, Any]], message: Any) -> None:
    stamp, data = message.header.stamp, getattr(message, "data", b"")
    frame_id = next((each.value[0] for each in message.header.data if each.key == "frame_id"), "")
    header = {"stamp": {"sec": stamp.sec, "nanosec": stamp.nsec}, "frame_id": frame_id}
    line = json.dumps({"topic": topic, "fields": {"header": header, **fields_of(message)}, "size": len(data)})
    with _writing, suppress(BrokenPipeError):
        out.writelines([line.encode(), b"\n", data])
        out.flush()


def _image(image: Any) -> dict[str, Any]:
    formats = image.DESCRIPTOR.fields_by_name["pixel_format_type"].enum_type.values_by_number
    encoding = _ENCODINGS[formats[image.pixel_format_type].name]
    sizes = {"width": image.width, "height": image.height, "step": len(image.data) // image.height}
    return {**sizes, "encoding": encoding, "is_bigendian": 0}


def _odometry(odometry: Any) -> dict[str, Any]:
    def parts(vector: Any, axes: str = "xyz") -> dict[str, float]:
        return {axis: getattr(vector, axis) for axis in axes}

    pose, twist = odometry.pose, odometry.twist
    return {
        "pose": {"pose": {"position": parts(pose.position), "orientation": parts(pose.orientation, "xyzw")}},
        "twist": {"twist": {"linear": parts(twist.linear), "angular": parts(twist.angular)}},
    }


_ROS_FIELDS = {"Image": _image, "Odometry": _odometry}

if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
