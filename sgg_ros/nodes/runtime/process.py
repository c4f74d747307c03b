"""The life of a node's process.

The main thread only waits for a signal, so Ctrl-C ends the process at once and cleanly whatever it is doing:
importing torch, fetching a model or searching.
"""

import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from sgg_ros.errors import InputError
from sgg_ros.libraries import naming_missing_libraries
from sgg_ros.nodes.launching import transports
from sgg_ros.nodes.runtime.managed_node import ManagedNode

_BAD_INPUT = 2  # an exit status: ros2 launch ends, since a restart would not help
_FAILED = 3  # an exit status: the program failed
# Set once the last save is done and the handles are going, so that a failure is no longer news.
LEAVING = threading.Event()


def run(name: str, endings: set[signal.Signals]) -> NoReturn:
    """For "sim_node", spin sim_node.py's `SimNode`. The caller has blocked `endings`, SIGTERM among them."""
    try:
        join_ros(name, sys.argv)
    except RuntimeError as error:  # such as a malformed parameter file; a restart would not help
        cause = " ".join(re.sub(r", at \S+:\d+", "", str(error)).split())
        raise InputError(f"--ros-args: {cause}") from error
    node = ManagedNode(name)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    spinning, status = threading.Lock(), 0

    @naming_missing_libraries()
    def make(node: ManagedNode) -> Any:
        return getattr(import_module(f"sgg_ros.nodes.{name}"), name.title().replace("_", ""))(node)

    def spin() -> None:
        with spinning:
            executor.spin()

    def fail(thread: threading.ExceptHookArgs) -> None:
        nonlocal status
        if isinstance(thread.exc_value, InputError):
            node.get_logger().fatal(str(thread.exc_value))
            status = _BAD_INPUT
        else:
            traceback.print_exception(thread.exc_value)
            status = _FAILED
        node.has_failed = True
        os.kill(os.getpid(), signal.SIGTERM)

    threading.excepthook = fail
    in_background(spin)
    in_background(lambda: node.start(make))
    signal.sigwait(endings)

    try:
        # Stopping a robot takes messages both ways, so the executor must still be running.
        if halt := getattr(node.served, "halt", None):
            halt()
        # From here on, threads that are still at work trip over closed handles.
        threading.excepthook = lambda _: None
        executor.shutdown()  # whatever its docs say, it does not wait for the callback under way
        if close := getattr(node.served, "close", None):
            with spinning:  # however long that callback takes, or the graph would be lost
                close()
        spinning.acquire(timeout=1)  # while it waits for messages, the executor holds the node's handles
        leave(node)
    except Exception:
        traceback.print_exc()
        status = _FAILED
    # Finalising the interpreter would wait for some threads, and abort under one that is inside torch.
    os._exit(status)


def join_ros(name: str, arguments: list[str]) -> None:
    """Start ROS, with the DDS settings for the node of that name."""
    os.environ.update(transports.for_process(name, os.environ))
    # Under a Fast DDS discovery server, only a super client is told of every topic.
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)


def leave(node: Node) -> None:
    """End DDS, which lasts as long as any handle of the node does.

    A process that exits with Fast DDS at work can leave another program's shared-memory port locked.
    """
    LEAVING.set()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    node.handle.destroy_when_not_in_use()  # so a thread that is still starting can make no more handles
    _let_go()
    for action in [each for each in node.waitables if isinstance(each, ActionClient | ActionServer)]:
        action.destroy()
    node.destroy_node()
    _let_go()
    rclpy.shutdown()


def _let_go() -> None:
    """Let other threads be done with a handle that they are making or using."""
    threading.Event().wait(0.05)  # time.sleep fails under libfaketime


def in_background(work: Callable[[], None]) -> None:
    """Start a thread. An exception that leaves it ends the process."""
    threading.Thread(target=work, daemon=True).start()
