"""Installed nodes as separate processes in one namespace, and a node that talks to them as a user would."""

import os
import signal
import subprocess
import time
from pathlib import Path

import rclpy
from action_msgs.srv import CancelGoal
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from sgg_ros.action import Search

from sgg_ros.nodes.launching.plan import plan_launch

PREFIX = Path(get_package_prefix("sgg_ros"))
CONFIG = PREFIX / "share/sgg_ros/config"
_INHERITED = ("HOME", "HF_", "XDG_", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_PYTHON_", "RMW_IMPLEMENTATION")


def in_new_shell(*command, **extra):
    """Arguments for subprocess that run a command with only the install sourced."""
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    return {
        "args": ["bash", "-c", 'source "$0" && exec "$@"', PREFIX.parent / "setup.bash", *command],
        "env": {"PATH": "/usr/bin:/bin", **environment, **extra},
        "cwd": "/",
    }


class System:
    def __init__(self, namespace, folder):
        self.namespace, self.folder, self.processes = namespace, folder, {}
        self._commands, self._reports = {}, None
        # What the nodes that start from now on run under, such as another machine's `command`.
        self.under = []
        self.node = rclpy.create_node("user", namespace=namespace)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._search = ActionClient(self.node, Search, "sgg/search")
        self._cancel = self.node.create_client(CancelGoal, "sgg/search/_action/cancel_goal")

    def launch(self, only=None, environment=(), ros_args=(), **arguments):
        """Start what `ros2 launch` would."""
        for process in plan_launch({"namespace": self.namespace, **arguments}, CONFIG, {}, ()).processes:
            if only is None or process.executable in only:
                words = [*process.arguments, *ros_args]
                self._start(process.executable, words, **process.environment | dict(environment))

    def run(self, executable, *ros_args, **parameters):
        """Start what `ros2 run` would."""
        values = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
        self._start(executable, ["--ros-args", "-r", f"__ns:=/{self.namespace}", *values, *ros_args])

    def _start(self, executable, arguments, **environment):
        environment["XDG_STATE_HOME"] = str(self.folder / "state")
        self._commands[executable] = in_new_shell(
            *self.under, PREFIX / "lib/sgg_ros" / executable, *arguments, **environment
        )
        self.respawn(executable)

    def respawn(self, executable):
        with (self.folder / executable).open("w") as log:
            self.processes[executable] = subprocess.Popen(
                **self._commands[executable], stdout=log, stderr=log
            )

    def kill(self, *executables):
        for executable in executables:
            process = self.processes.pop(executable)
            process.kill()
            process.wait()

    def status(self, name, wanted=lambda status: True, timeout_s=60):
        """The next status on /diagnostics that is wanted, of a node such as sim/fusion_node."""
        if self._reports is None:
            self._reports = self.listen(DiagnosticArray, "/diagnostics")
        self._reports.clear()

        def heard():
            return [s for each in self._reports for s in each.status if s.name == f"{self.namespace}/{name}"]

        try:
            return self.until(lambda: list(filter(wanted, heard())), timeout_s)[0]
        except AssertionError as error:
            raise AssertionError(f"{error}; the last status was {heard()[-1:]}") from None

    def until_active(self, executable):
        """Until it is active, and its services answer, though DDS still lists those of the killed one."""
        client = self.node.create_client(GetState, f"{executable}/get_state")
        self._ask_until(client, GetState.Request(), lambda answer: answer.current_state.label == "active")
        self.node.destroy_client(client)

    def _ask_until(self, client, request, wanted=lambda answer: True):
        answers = []

        def is_answered():
            answers.append(client.call_async(request))
            self.idle(0.1)
            return any(each.done() and wanted(each.result()) for each in answers)

        self.until(is_answered)

    def state(self, executable):
        return self.call(GetState, f"{executable}/get_state").current_state.label

    def change(self, executable, transition):
        """As `ros2 lifecycle set`. It gives the new state."""
        assert self.call(
            ChangeState, f"{executable}/change_state", transition=Transition(label=transition)
        ).success
        return self.state(executable)

    def says(self, name, *phrases):
        return self.status(name, lambda status: all(phrase in status.message for phrase in phrases))

    def log(self, executable):
        return (self.folder / executable).read_text()

    def until(self, condition, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            assert all(process.poll() is None for process in self.processes.values()), "a node has exited"
            self.spin()
        return value

    def spin(self):
        self._executor.spin_once(0.02)

    def idle(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def result(self, future, timeout_s=60):
        self.until(future.done, timeout_s)
        return future.result()

    def listen(self, kind, topic, qos=100):
        messages = []
        self.node.create_subscription(kind, topic, lambda message: messages.append(message), qos)
        return messages

    def publisher(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        response = self.result(client.call_async(kind.Request(**fields)))
        self.node.destroy_client(client)
        return response

    def send_goal(self, target, goal_id=None, **fields):
        """The goal's handle, and a list that fills with its feedback."""
        self.until(self._search.server_is_ready)
        # Fast DDS drops the answer to a client that the server has yet to discover.
        no_goal = CancelGoal.Request()
        no_goal.goal_info.goal_id.uuid = 16 * [1]
        self._ask_until(self._cancel, no_goal)
        feedback = []
        sent = self._search.send_goal_async(
            Search.Goal(target=target, **fields), lambda m: feedback.append(m.feedback), goal_id
        )
        return self.result(sent), feedback

    def end_of(self, goal, timeout_s=60):
        return self.result(goal.get_result_async(), timeout_s)

    def search(self, target, timeout_s=60, **fields):
        return self.end_of(self.send_goal(target, **fields)[0], timeout_s)

    def interrupt(self, *executables):
        """Ctrl-C, twice as under `ros2 launch`. Every test ends with this check."""
        stopping = {name: self.processes.pop(name) for name in executables}
        try:
            for process in 2 * list(stopping.values()):
                process.send_signal(signal.SIGINT)
            for name, process in stopping.items():
                # ros2 launch sends SIGTERM after 5 s.
                assert process.wait(5) == 0, self.log(name)
                assert "Traceback" not in self.log(name)
        finally:
            for process in stopping.values():
                process.kill()
                process.wait()

    def close(self):
        for name in self.processes:
            print(f"--- {name}\n{self.log(name)}")
        self._search.destroy()
        self._executor.shutdown()
        self.node.destroy_node()
        self.interrupt(*self.processes)
