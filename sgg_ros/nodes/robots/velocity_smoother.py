"""Slows a robot by lowering the bounds of Nav2's velocity smoother, and puts them back afterwards."""

from pathlib import Path
from time import monotonic
from typing import Any

from pydantic import RootModel
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future

from sgg_ros.files import read_json, write_json
from sgg_ros.nodes.runtime.endpoints import surviving
from sgg_ros.settings import validate

# By parameter: the owner's value, then the values of ours that it may have now.
_Changes = dict[str, list[list[float]]]

_BOUNDS = "max_velocity", "min_velocity"
_STEP_PERCENT = 5  # coarse enough that noise in a person's distance seldom changes a parameter
_ANSWER_WITHIN_S = 1.0  # after this long a request counts as lost
_NOTE = "the note of the velocity smoother's bounds"


class VelocitySmoother:
    """The smoother clamps what the controller commands, so lower bounds cannot raise anyone's speed limit.

    The bounds are read before each change, and a value that we did not set is taken as the owner's new one.
    The file `note` holds the owner's values, for the successor of a node that is killed.
    Only the executor's thread may call `limit`.
    """

    def __init__(self, node: Node, name: str, note: Path) -> None:
        self._node, self._note, self._percent = node, note, 100.0
        self._getter = node.create_client(GetParameters, f"{name}/get_parameters")
        self._setter = node.create_client(SetParametersAtomically, f"{name}/set_parameters_atomically")
        self._pending: tuple[Any, Future, float] | None = None
        self._has_refused = False
        self._changes: _Changes = {}
        with surviving(node, _NOTE):
            if note.exists():
                self._changes = validate(RootModel[_Changes], read_json(note), note).root

    @property
    def is_usable(self) -> bool:
        return self._is_there() and not self._has_refused

    @property
    def is_lowered(self) -> bool:
        return bool(self._changes)

    def limit(self, percent: float) -> None:
        """Call it again and again, since it does not wait for answers. 100 puts the bounds back."""
        self._percent = percent // _STEP_PERCENT * _STEP_PERCENT
        if self._pending:
            client, answer, asked_s = self._pending
            if monotonic() < asked_s + _ANSWER_WITHIN_S:
                return
            client.remove_pending_request(answer)
            self._pending = None
        if (percent < 100 or self._changes) and self._is_there():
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
        changes: _Changes = {}
        updates = []
        for name, present in zip(_BOUNDS, values, strict=True):
            known = self._changes.get(name, [])
            owners = known[0] if present in known else present
            wanted = [bound * (self._percent / 100) for bound in owners]
            if not present == wanted == owners:
                changes[name] = [owners, present, wanted]
            if wanted != present:
                updates.append(Parameter(name, value=wanted).to_parameter_msg())
        self._remember(changes)
        if updates:
            self._ask(self._setter, SetParametersAtomically.Request(parameters=updates), self._on_set)

    def _on_set(self, answer: SetParametersAtomically.Response) -> None:
        self._has_refused = not answer.result.successful

    def _remember(self, changes: _Changes) -> None:
        if changes != self._changes:
            self._changes = changes
            with surviving(self._node, _NOTE):
                if changes:
                    write_json(changes, self._note)
                else:
                    self._note.unlink(missing_ok=True)
