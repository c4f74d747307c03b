"""The ROS half of a command: a short-lived node that `sgg-ros` starts, and whose JSON lines it reads."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, NoReturn

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node

from sgg_ros.errors import Fault, InputError
from sgg_ros.nodes.runtime.process import in_background, join_ros, leave


def say(**fields: object) -> None:
    with suppress(BrokenPipeError):  # a goal must be cancelled even if the command has been killed
        print(json.dumps(fields), flush=True)


def when_interrupted(call: Callable[[], None]) -> None:
    """Call this when standard input closes, which means that the command got Ctrl-C or has died."""

    def wait() -> None:
        sys.stdin.read()
        call()

    in_background(wait)


def spin_until(node: Node, is_done: Callable[[], object], within_s: float) -> bool:
    deadline = monotonic() + within_s
    while not (done := is_done()) and monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.05)
    return bool(done)


def run(work: Callable[[Node, dict[str, Any]], None], hears_like: str = "") -> NoReturn:
    """Do `work` on the JSON request in the one argument, with the DDS settings of the node `hears_like`."""
    request = json.loads(sys.argv[1])
    join_ros(hears_like, [])
    try:
        node = rclpy.create_node(f"sgg_ros_{os.getpid()}", namespace="/" + request["namespace"].strip("/"))
    except InvalidNamespaceException:
        say(error=f"--namespace: {request['namespace']!r} is not a valid ROS namespace")
        sys.exit()
    try:
        work(node, request)
    except InputError as error:
        say(error=str(error))
    except Fault as fault:
        say(fault=str(fault))
    say(done=True)  # whatever becomes of this process while it leaves DDS
    leave(node)
    os._exit(0)  # other threads are still waiting
