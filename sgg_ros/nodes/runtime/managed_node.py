"""The lifecycle that every node shares. It starts by itself, and works only while it is active."""

import sys
from collections.abc import Callable
from functools import partial, partialmethod
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy

from sgg_ros.nodes.diagnostics.health import Health
from sgg_ros.nodes.runtime.parameters import overriding_arguments

NOT_ACTIVE = "is not active"


class _Gate(MutuallyExclusiveCallbackGroup):  # type: ignore[misc]
    """A callback group that can be shut. Messages then stay in their queues, so a latched map is kept."""

    def __init__(self, is_open: Callable[[], bool]) -> None:
        super().__init__()
        self._is_open = is_open

    def can_execute(self, entity: Any) -> bool:
        return self._is_open() and bool(super().can_execute(entity))


class ManagedNode(LifecycleNode):  # type: ignore[misc]
    """A lifecycle node whose `served` object, such as a `FusionNode`, gets callbacks only while active.

    That object may have `deactivate()`, which must not wait for messages, and may set `hears_while_inactive`.
    """

    def __init__(self, name: str) -> None:
        self._work: _Gate | None = None
        super().__init__(
            name,
            cli_args=overriding_arguments(sys.argv),
            automatically_declare_parameters_from_overrides=True,
        )
        self.served: Any = None
        self.is_paused = self.has_failed = self._has_started = False
        self._error: Exception | None = None
        self._state = "configuring"
        self.health = Health(self, lambda: self._state)
        [changes] = [service for service in self.services if service.srv_type is ChangeState]
        changes.callback = partial(self._change_if_possible, changes.callback)
        self.once_started = _Gate(lambda: self._has_started)
        self._work = _Gate(lambda: self._has_started and not self._is_shut())

    def start(self, make: Callable[["ManagedNode"], Any]) -> None:
        """Make the served object, which may take minutes. Meanwhile the executor answers for the node."""
        self._make = make
        self.trigger_configure()
        if self._error:
            raise self._error
        self.trigger_activate()
        self._has_started = True
        self.executor.wake()

    @property
    def refusal(self) -> str:
        return f"{self.get_name()} {NOT_ACTIVE}"

    @property
    def default_callback_group(self) -> Any:
        """The gate. ROS's services, the clock and diagnostics are made before it, so they are never shut."""
        return self._work or super().default_callback_group

    def create_subscription(
        self, msg_type: Any, topic: str, callback: Any, *args: Any, **options: Any
    ) -> Any:
        if self._work:
            callback = self.health.metered_callback(topic, callback)
        return super().create_subscription(msg_type, topic, callback, *args, **options)

    def create_publisher(self, msg_type: Any, topic: str, *args: Any, **options: Any) -> Any:
        publisher = super().create_publisher(msg_type, topic, *args, **options)
        if self._work:
            send = self.health.metered_publish(topic, publisher.publish)
            # What a thread had in hand at a deactivation is dropped, unless it is latched for later.
            is_latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            publisher.publish = lambda message: None if self._is_shut() and not is_latched else send(message)
        return publisher

    def destroy_node(self) -> None:
        super().destroy_node()
        # rclpy forgets this one, and while it holds the node, DDS neither says goodbye nor frees its memory.
        self._state_machine.destroy_when_not_in_use()

    def on_configure(self, _: Any) -> TransitionCallbackReturn:
        try:
            self.served = self.served or self._make(self)
        except Exception as error:  # rclpy would swallow it
            self._error = error
            return TransitionCallbackReturn.FAILURE
        return self._enter("inactive") if self._has_started else TransitionCallbackReturn.SUCCESS

    def _enter(self, state: str, _: Any = None) -> TransitionCallbackReturn:
        was_active, self._state = self._state == "active", state
        try:
            if was_active and (deactivate := getattr(self.served, "deactivate", None)):
                deactivate()  # it may still publish, such as a last velocity
        finally:
            self.is_paused = state != "active"
        return TransitionCallbackReturn.SUCCESS

    on_activate = partialmethod(_enter, "active")
    on_deactivate = partialmethod(_enter, "inactive")
    on_cleanup = partialmethod(_enter, "unconfigured")
    on_shutdown = partialmethod(_enter, "finalized")

    def _is_shut(self) -> bool:
        return self.is_paused and not getattr(self.served, "hears_while_inactive", False)

    def _change_if_possible(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        try:
            return change(request, response) if self._has_started else response
        except RuntimeError:  # rclpy raises at a transition that the state does not have
            return response
