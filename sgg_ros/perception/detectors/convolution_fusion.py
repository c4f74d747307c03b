"""Fuses a convolution, its frozen batch norm, its shortcut and its ReLU into one kernel."""

from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, Node

_ATEN = torch.ops.aten
_DEFAULTS = None, None, None, (1, 1), (0, 0), (1, 1), 1  # of conv2d's arguments


def fuse_convolutions(graph: Graph) -> None:
    """Rewrite a graph that writes nothing in place. The new weights stay as operations to be folded."""
    varying = set(graph.find_nodes(op="placeholder"))
    for node in graph.nodes:
        if varying.intersection(node.all_input_nodes):
            varying.add(node)
    for convolution in graph.find_nodes(op="call_function", target=_ATEN.conv2d.default):
        scaled = _only_user(convolution, _ATEN.mul.Tensor)
        shifted = scaled and _only_user(scaled, _ATEN.add.Tensor)
        convolution.args += _DEFAULTS[len(convolution.args) :]
        if scaled and shifted and convolution.args[2] is None:
            shape = 1, _shape(convolution)[1], 1, 1
            factors = scaled.args[1], shifted.args[1]
            if all(_shape(factor) == shape and factor not in varying for factor in factors):
                _fuse(graph, [convolution, scaled, shifted])


def _fuse(graph: Graph, steps: list[Node]) -> None:
    images, weight, _, *layout = steps[0].args
    scale, shift = steps[1].args[1], steps[2].args[1]
    summed = _only_user(steps[-1], _ATEN.add.Tensor)
    shortcut = summed.args[1] if summed and _shape(summed.args[1]) == _shape(steps[0]) else None
    tail = [summed] if summed and shortcut else []
    is_grouped = layout[-1] != 1  # cuDNN fuses few grouped convolutions
    relu = None if is_grouped else _only_user((steps + tail)[-1], _ATEN.relu.default)
    steps += [*tail, relu] if relu else []
    with graph.inserting_before(steps[-1]):
        weight = graph.call_function(_scaled, (weight, scale))
        bias = graph.call_function(torch.flatten, (shift,))
        if relu:
            fused = graph.call_function(_rectified, (images, weight, bias, shortcut, layout))
        else:
            fused = graph.call_function(torch.conv2d, (images, weight, bias, *layout))
    fused.meta["val"] = steps[-1].meta["val"]
    steps[-1].replace_all_uses_with(fused)
    for step in reversed(steps):
        graph.erase_node(step)


def _only_user(node: Node, target: object) -> Node | None:
    if len(node.users) != 1:
        return None
    (user,) = node.users
    return user if user.target == target and user.args[0] is node and not user.kwargs else None


def _shape(argument: Any) -> tuple[int, ...]:
    return tuple(argument.meta["val"].shape) if isinstance(argument, Node) else ()


def _scaled(weight: Tensor, scale: Tensor) -> Tensor:
    return (weight * scale.transpose(0, 1)).contiguous(memory_format=torch.channels_last)


def _rectified(images: Tensor, weight: Tensor, bias: Tensor, shortcut: Tensor | None, layout: Any) -> Tensor:
    if not torch.backends.cudnn.is_acceptable(images):
        summed = torch.conv2d(images, weight, bias, *layout)
        return (summed if shortcut is None else summed.add_(shortcut)).relu_()
    if shortcut is None:
        return torch.cudnn_convolution_relu(images, weight, bias, *layout)
    return torch.cudnn_convolution_add_relu(images, weight, shortcut, 1, bias, *layout)
