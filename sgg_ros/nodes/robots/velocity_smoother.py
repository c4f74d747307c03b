"""Slows a robot by lowering the bounds of Nav2's velocity smoother, and puts them back afterwards."""

from pathlib import Path
from time import monotonic
from typing import Any

from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future

from sgg_ros.navigation.speed import BoundChanges, scaled_bounds
from sgg_ros.nodes.runtime.endpoints import surviving
from sgg_ros.nodes.runtime.run_files import SavedValue

_BOUNDS = "max_velocity", "min_velocity"
_ANSWER_WITHIN_S = 1.0  # a time-out, after which a request counts as lost


class VelocitySmoother:
    """A client of the smoother's parameters. Lower bounds there cannot raise anyone's speed limit.

    The file `note` holds the owner's values, for the successor of a node that is killed.
    Only the executor's thread may call `limit`.
    """

    def __init__(self, node: Node, name: str, note: Path) -> None:
        self._node, self._percent = node, 100.0
        self._getter = node.create_client(GetParameters, f"{name}/get_parameters")
        self._setter = node.create_client(SetParametersAtomically, f"{name}/set_parameters_atomically")
        self._pending: tuple[Any, Future, float] | None = None
        self._has_refused = False
        self._changes = SavedValue(node, "the velocity smoother's bounds", note, BoundChanges, {})

    @property
    def is_usable(self) -> bool:
        return self._is_there() and not self._has_refused

    @property
    def is_lowered(self) -> bool:
        return bool(self._changes.value)

    def limit(self, percent: float) -> None:
        """Call it again and again, since it does not wait for answers. 100 puts the bounds back."""
        self._percent = percent
        if self._pending:
            client, answer, asked_s = self._pending
            if monotonic() < asked_s + _ANSWER_WITHIN_S:
                return
            client.remove_pending_request(answer)
            self._pending = None
        if (percent < 100 or self.is_lowered) and self._is_there():
            self._ask(self._getter, GetParameters.Request(names=_BOUNDS), self._on_bounds)

    def _is_there(self) -> bool:
        return bool(self._getter.service_is_ready() and self._setter.service_is_ready())

    def _ask(self, client: Any, request: Any, receive: Any) -> None:
        def on_answer(answer: Future) -> None:
            self._pending = None
            with surviving(self._node, "an answer of the velocity smoother"):
                receive(answer.result())

        self._pending = client, (answer := client.call_async(request)), monotonic()
        answer.add_done_callback(on_answer)

    def _on_bounds(self, answer: GetParameters.Response) -> None:
        values = [list(value.double_array_value) for value in answer.values]
        if len(values) != len(_BOUNDS) or not all(values):  # it is not configured
            self._has_refused = True
            return
        present = dict(zip(_BOUNDS, values, strict=True))
        updates, changes = scaled_bounds(present, self._changes.value, self._percent)
        self._changes.set(changes, is_needed=bool(changes))
        if parameters := [Parameter(name, value=value).to_parameter_msg() for name, value in updates.items()]:
            self._ask(self._setter, SetParametersAtomically.Request(parameters=parameters), self._on_set)

    def _on_set(self, answer: SetParametersAtomically.Response) -> None:
        self._has_refused = not answer.result.successful
