"""The life of a node's process.

The main thread only waits for a signal, so Ctrl-C ends the process at once and cleanly whatever it is doing:
importing torch, fetching a model or searching.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from sgg_ros.errors import InputError
from sgg_ros.nodes.managed_node import ManagedNode


def run(name: str, endings: set[signal.Signals]) -> NoReturn:
    """For "sim_node", spin sim_node.py's `SimNode`. The caller has blocked `endings`, SIGTERM among them."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = ManagedNode(name)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    spinning, status = threading.Lock(), 0

    def make(node: ManagedNode) -> Any:
        return getattr(import_module(f"sgg_ros.nodes.{name}"), name.title().replace("_", ""))(node)

    def spin() -> None:
        with spinning:
            executor.spin()

    def fail(thread: threading.ExceptHookArgs) -> None:
        nonlocal status
        if isinstance(thread.exc_value, InputError):
            node.get_logger().fatal(str(thread.exc_value))
            status = 2
        else:
            traceback.print_exception(thread.exc_value)
            status = 1
        node.has_failed = True
        os.kill(os.getpid(), signal.SIGTERM)

    threading.excepthook = fail
    in_background(spin)
    in_background(lambda: node.start(make))
    signal.sigwait(endings)

    # Stopping a robot takes messages both ways, so the executor must still be running.
    if halt := getattr(node.served, "halt", None):
        halt()

    # From here on, threads that are still at work trip over closed handles.
    threading.excepthook = lambda _: None
    executor.shutdown(timeout_sec=1)
    # While the executor holds the node's handles, DDS neither says goodbye nor frees its shared memory.
    if spinning.acquire(timeout=2) and (close := getattr(node.served, "close", None)):
        close()
    # All is stopped and saved. What follows only tidies up, and must not keep the process alive.
    threading.Timer(1.5, os._exit, [status]).start()
    for action in [each for each in node.waitables if isinstance(each, ActionClient | ActionServer)]:
        action.destroy()
    node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    # Finalising the interpreter under a thread that is inside torch would abort.
    os._exit(status)


def in_background(work: Callable[[], None]) -> None:
    """Start a thread. An exception that leaves it ends the process."""
    threading.Thread(target=work, daemon=True).start()
