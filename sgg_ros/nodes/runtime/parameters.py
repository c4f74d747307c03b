"""ROS parameters from a Settings model: the field `a.b` of nested models is the parameter `a.b`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from sgg_ros.errors import InputError
from sgg_ros.settings import Model, validate

_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")  # not our settings


def overriding_arguments(words: Sequence[str]) -> list[str]:
    """The `-p` rules of a command line that follow its last parameter file, as a node's own arguments.

    ROS merges them into the first `/**` section, which any later section for one node then overrides.
    A node's own arguments are applied after all of those.
    """
    rules: list[str] = []
    for flag, value in pairwise(words):
        if flag == "--params-file":
            rules = []
        elif flag in ("-p", "--param"):
            rules += [flag, value]
    return ["--ros-args", *rules]


def read_parameters(node: Node, model: type[Model]) -> Model:
    """Check the values that the node was started with, and declare every setting, described and read-only.

    The node must have declared its overrides automatically: no other public call lists the unknown ones.
    """
    given: dict[str, Any] = {}
    for name, parameter in node.get_parameters_by_prefix("").items():
        if not name.startswith(_ROS_OWN):
            *groups, key = name.split(".")
            values = given
            for group in groups:
                values = values.setdefault(group, {})
                if not isinstance(values, dict):
                    raise InputError(f"parameters: {name}: {group!r} is both a value and a group")
            values[key] = parameter.value
            node.undeclare_parameter(name)
    settings = validate(model, given, "parameters")
    _declare(node, settings, "")
    return settings


def _declare(node: Node, settings: BaseModel, prefix: str) -> None:
    for name, value in settings.model_dump(mode="json").items():
        if isinstance(group := getattr(settings, name), BaseModel):
            _declare(node, group, f"{prefix}{name}.")
        else:
            descriptor = _describe(type(settings).model_fields[name], value)
            node.declare_parameter(prefix + name, value, descriptor, ignore_override=True)


def _describe(field: FieldInfo, value: object) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=field.description or "", read_only=True, dynamic_typing=value is None
    )
    low, high = _bound(field, "ge", "gt"), _bound(field, "le", "lt")
    if low is not None and high is not None:
        if isinstance(value, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif isinstance(value, int):
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high), step=1)]
    return descriptor


def _bound(field: FieldInfo, *kinds: str) -> float | None:
    limits = (getattr(rule, kind) for rule in field.metadata for kind in kinds if hasattr(rule, kind))
    return next(map(float, limits), None)
