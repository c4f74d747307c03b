"""How a command reaches ROS: through a module of `sgg_ros.nodes` in a process of its own."""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from sgg_ros.errors import Fault, InputError

Namespace = Annotated[str, typer.Option(help="With --robot, the namespace of the robot and the nodes.")]
NOT_BUILT = "source your ROS 2 distribution, run `make ros` (or `make robot`), then source install/setup.bash"


def is_built() -> bool:
    return bool(find_spec("rclpy") and find_spec("sgg_ros.action"))


def replies(module: str, request: dict[str, object]) -> Iterator[dict[str, Any]]:
    """Run a client, and yield its replies. A signal, or this process's death, closes its standard input."""
    if not is_built():
        raise InputError(f"--robot needs ROS: {NOT_BUILT}")
    command = [sys.executable, "-m", f"sgg_ros.nodes.clients.{module}", json.dumps(request)]
    # In a session of its own, Ctrl-C does not end it before it has cancelled its goal.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        stdin = child.stdin
        before = {n: signal.signal(n, lambda *_: stdin.close()) for n in (signal.SIGINT, signal.SIGTERM)}
        try:
            for line in child.stdout:
                if not line.startswith("{"):  # some middleware logs here
                    print(line, end="", file=sys.stderr)
                elif "error" in (reply := json.loads(line)):
                    raise InputError(reply["error"])
                elif "fault" in reply:
                    raise Fault(reply["fault"])
                elif reply == {"done": True}:
                    return
                else:
                    yield reply
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
    raise Fault(f"sgg_ros.nodes.clients.{module} ended with status {child.returncode}")
