"""`CLIP SECONDS`: stream the clip at 30 Hz, and print the age of each local graph that comes back."""

import itertools
import json
import sys
import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor

from sgg_ros.evaluation.bench.clip import read_clip
from sgg_ros.msg import LocalSceneGraph
from sgg_ros.nodes import topics
from sgg_ros.nodes.camera.publisher import CameraPublisher
from sgg_ros.nodes.conversions.geometry import stamp_to_msg
from sgg_ros.sensing.messages import nanoseconds

_WARM_UP = 5  # the first local graphs, which are not counted
_PATIENCE_S = 180  # a time-out for those to come


def ages_s(clip: Path, duration_s: float) -> list[float]:
    node = rclpy.create_node("probe")
    camera, frames, ages = CameraPublisher(node), itertools.cycle(read_clip(clip)), list[float]()

    end = time.monotonic() + _PATIENCE_S

    def send() -> None:
        if camera.watched:
            camera.publish(next(frames), stamp_to_msg(time.time_ns()))

    def receive(graph: LocalSceneGraph) -> None:
        nonlocal end
        if graph.is_surveyed:  # the quick graph of its frame has been counted
            return
        ages.append((time.time_ns() - nanoseconds(graph.header.stamp)) / 1e9)
        if len(ages) == _WARM_UP:
            end = time.monotonic() + duration_s

    node.create_timer(1 / 30, send)
    node.create_subscription(LocalSceneGraph, topics.LOCAL_GRAPH, receive, 10)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while time.monotonic() < end:
        executor.spin_once(0.1)
    if len(ages) < _WARM_UP + 2:
        raise TimeoutError("too few local graphs came back")
    return ages[_WARM_UP:]


if __name__ == "__main__":
    rclpy.init()
    print(json.dumps(ages_s(Path(sys.argv[1]), float(sys.argv[2]))))
    rclpy.shutdown()
