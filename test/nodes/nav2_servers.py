"""Stand-ins for those of Nav2's nodes whose parameters and lifecycle states we use."""

import threading

import rclpy
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter


class Nav2Servers:
    """They answer on a thread of their own."""

    def __init__(self, namespace):
        self._namespace, self._executor, self._is_open = namespace, SingleThreadedExecutor(), True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def add(self, path, state="active", parameters=None):
        folder, _, name = f"/{self._namespace}/{path}".rpartition("/")
        node = rclpy.create_node(
            name,
            namespace=folder,
            parameter_overrides=[Parameter(key, value=value) for key, value in (parameters or {}).items()],
            automatically_declare_parameters_from_overrides=True,
        )
        node.create_service(
            GetState, "~/get_state", lambda *_: GetState.Response(current_state=State(label=state))
        )
        self._executor.add_node(node)
        return node

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_open = False
        self._thread.join()
        nodes = self._executor.get_nodes()
        self._executor.shutdown()
        for node in nodes:
            node.destroy_node()

    def _spin(self):
        while self._is_open:
            self._executor.spin_once(0.1)
