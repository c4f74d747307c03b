"""Hints on what the ROS graph has in place of a topic, service or action that a node waits for."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

ACTION_STATUS = "/_action/status"
_MOST_NAMES = 6  # a limit that keeps a hint on one line


def short_list(names: Sequence[str], between: str = ", ") -> str:
    more = len(names) - _MOST_NAMES
    return between.join(names[:_MOST_NAMES]) + f" and {more} more" * (more > 0)


def topic_hint(
    node: Node, topic: str, kinds: Sequence[type], qos: QoSProfile | None, troubles: Mapping[str, str]
) -> str:
    """Why nothing comes on a resolved topic. No `qos` means any. `troubles` are our nodes', by name."""
    names = [_type_name(kind) for kind in kinds]
    if publishers := node.get_publishers_info_by_topic(topic):
        return short_list(sorted({_about(topic, each, names, qos, troubles) for each in publishers}), "; ")
    others = [
        name
        for name, has in node.get_topic_names_and_types()
        if set(has) & set(names) and node.count_publishers(name)
    ]
    if topic.endswith(ACTION_STATUS):
        return _nearest(f"nothing serves {topic}", "actions", topic, others).replace(ACTION_STATUS, "")
    loading = [f"; {name} is loading" for name, trouble in sorted(troubles.items()) if trouble == "loading"]
    return _nearest(f"nothing publishes {topic}", "topics of its type", topic, others) + "".join(loading)


def service_hint(node: Node, service: str, kind: type) -> str:
    known = node.get_service_names_and_types()
    others = [name for name, has in known if _type_name(kind) in has and name != service]
    return _nearest(f"nothing serves {service}", "services of its type", service, others)


def _nearest(fact: str, what: str, wanted: str, others: list[str]) -> str:
    others = sorted(others, key=lambda name: (-SequenceMatcher(None, wanted, name).ratio(), name))
    return f"{fact}; other {what}: {short_list(others) or 'none'}"


def _about(
    topic: str, publisher: Any, kinds: list[str], qos: QoSProfile | None, troubles: Mapping[str, str]
) -> str:
    name, offered = publisher.node_name, publisher.qos_profile
    if publisher.topic_type not in kinds:
        return f"{name} publishes {topic} as {publisher.topic_type}, not {' or '.join(kinds)}"
    is_lossy = offered.reliability == ReliabilityPolicy.BEST_EFFORT
    if is_lossy and qos and qos.reliability == ReliabilityPolicy.RELIABLE:
        return f"{name} publishes {topic} best effort, and it must be reliable"
    is_volatile = offered.durability == DurabilityPolicy.VOLATILE
    if is_volatile and qos and qos.durability == DurabilityPolicy.TRANSIENT_LOCAL:
        return f"{name} publishes {topic} volatile, and it must be latched (transient local)"
    return f"{name} is {troubles[name]}" if troubles.get(name) else f"{name} advertises {topic}"


def _type_name(kind: type) -> str:
    package, folder, *_ = kind.__module__.split(".")
    return f"{package}/{folder}/{kind.__name__}"
