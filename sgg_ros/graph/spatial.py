"""Which relations hold between the nodes of a graph, as a person would say them.

A graph stores about one predicate for each close pair, such as "on". A cup on a table is also near it and
above it, so the rest is worked out here, from the stored edges and the nodes' boxes. That serves a fused
graph, a stored one and the simulator's truth alike.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from sgg_ros.arrays import Floats, Ints
from sgg_ros.graph.ontology import load_ontology
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import common_name, kind_of

PLACINGS = "on", "in", "under", "above", "next to", "near", "contain"  # the predicates that boxes decide
IN_A_PHOTO = "left of", "right of", "above", "under", "near"  # those of `photo_relations`
ACTIONS = "hold", "wear", "ride", "carry", "sit on", "use"  # what fusion keeps of what a person does
NEAR_M = 1.0  # the widest gap between two boxes; chosen as a long arm's reach
NEXT_TO_M = 0.5  # the widest gap in plan; chosen as room for one more small thing
_OVERHANG_M = 0.3  # how far a thing on the wall may be from the furniture below it, in plan; chosen
_TOUCHING_M = 0.05  # about the error of a fused box's top or underside
_LEVEL_M = 0.1  # a difference in height that is more than that error
_HOB_SHARE = 0.25  # of a hollow thing's height: a stove's hob lies this far below the top of its box
_DISH_M = 0.35  # a hollow kind that is smaller is open at the top, as a bowl is
_SEATS = "bed", "couch", "chair", "bench"  # one is "in bed" when one is on it
# Kinds that can hold a thing, though the vocabulary does not call them hollow.
_ALSO_HOLLOW = "bottle", "wine glass", "potted plant", "toaster", "toilet", "car", "bus", "truck", "boat"


class _NodeBox:
    """A node's box, with the tests that the relations are made of."""

    def __init__(self, node: Node) -> None:
        self.node, self.kind, self.name = node, kind_of(node.label), common_name(node.label)
        (self.x_m, self.y_m, self.z_m), (self.dx_m, self.dy_m, dz_m) = node.position, node.size
        self.low_m, self.top_m = self.z_m - dz_m / 2, self.z_m + dz_m / 2

    def plan_gap_m(self, other: "_NodeBox") -> float:
        return math.hypot(
            max(abs(self.x_m - other.x_m) - (self.dx_m + other.dx_m) / 2, 0),
            max(abs(self.y_m - other.y_m) - (self.dy_m + other.dy_m) / 2, 0),
        )

    def height_gap_m(self, other: "_NodeBox") -> float:
        return max(self.low_m - other.top_m, other.low_m - self.top_m, 0)

    def is_smaller(self, other: "_NodeBox") -> bool:
        return self.dx_m * self.dy_m < other.dx_m * other.dy_m

    def is_in_line(self, other: "_NodeBox") -> bool:
        """Whether it is the smaller, and its middle is within the other's footprint."""
        is_over = abs(self.x_m - other.x_m) < other.dx_m / 2 and abs(self.y_m - other.y_m) < other.dy_m / 2
        return is_over and self.is_smaller(other)

    def is_between_legs(self, other: "_NodeBox") -> bool:
        """Whether it stands under the other, inside a box that reaches the floor."""
        is_pushed_in = self.kind.on_floor and not self.kind.moves  # a chair's back is higher than the table
        return (
            self.is_in_line(other)
            and not other.kind.hollow
            and (other.kind.on_floor or other.low_m < _LEVEL_M)
            and self.low_m < other.low_m + _LEVEL_M
            and (self.z_m if is_pushed_in else self.top_m) < other.top_m - _LEVEL_M
        )


class SpatialRelations:
    """Answers which nodes of one graph a node is on, in, near and so on. It works out only what is asked."""

    def __init__(self, graph: SceneGraph) -> None:
        self._graph, self._nodes = graph, {node.id: node for node in graph.nodes}
        self.stored, self._derived = cache(self._stored), cache(self._derived_of)
        self._box, self._supports = cache(lambda id: _NodeBox(self._nodes[id])), cache(self._supports_of)
        self._sorted = cache(self._sorted_along_x)

    def among(self, one: int, predicate: str, others: frozenset[int]) -> set[int]:
        """Those of `others` that `one` has this relation to."""
        found = self._derived(predicate).get(one, set()) & others
        if predicate in PLACINGS:
            found |= {other for other in self._close(one, others) if self._holds(one, predicate, other)}
        return found - {one}

    def _stored(self, predicate: str) -> defaultdict[int, set[int]]:
        """For each node, those that an edge of the graph gives it this relation to."""
        related, edges = defaultdict(set), self._graph.relations
        readings = {name: load_ontology().readings(name) for name in {edge.predicate for edge in edges}}
        owners = {edge.subject: edge.object for edge in edges if edge.predicate == "part of"}
        for edge in edges:
            names, inverses = readings[edge.predicate]
            is_forward = predicate in names or predicate == edge.predicate
            if not (is_forward or predicate in inverses):
                continue
            # What is on a table's top is on the table.
            owner = owners.get(edge.object, edge.object) if "on" in names else edge.object
            for other in {edge.object, owner}:
                if is_forward:
                    related[edge.subject].add(other)
                if predicate in inverses:
                    related[other].add(edge.subject)
        return related

    def _derived_of(self, predicate: str) -> dict[int, set[int]]:
        """The stored relations, and those that follow from them or from the boxes of a photo."""
        related = defaultdict(set, {one: set(others) for one, others in self.stored(predicate).items()})
        if predicate in ("on", "in"):
            # An apple in a bowl on a table is on the table. What is in a room is in its building.
            for one in self._nodes:
                for support in self._supports(one):
                    related[one] |= self.stored(predicate).get(support, set())
        elif predicate == "contain":
            for one, others in self._derived("in").items():
                for other in others:
                    related[other].add(one)
        for one, name, other in photo_relations(self._graph):
            if name == predicate:
                related[one].add(other)
        return related

    def _supports_of(self, one: int) -> set[int]:
        """The nodes that the edges put this one on or in, directly or not."""
        on, inside, found, last = self.stored("on"), self.stored("in"), set[int](), {one}
        while last:
            last = {other for each in last for other in (*on.get(each, ()), *inside.get(each, ()))} - found
            found |= last
        return found

    def _sorted_along_x(self, ids: frozenset[int]) -> tuple[Ints, Floats, Floats, float]:
        """The ids, plan centres and half sides of those that have a box, and the largest half side."""
        nodes = sorted(filter(_has_box, map(self._nodes.__getitem__, ids)), key=lambda node: node.position[0])
        centres_m = np.reshape([node.position[:2] for node in nodes], (-1, 2)).T.copy()
        halves_m = np.reshape([node.size[:2] for node in nodes], (-1, 2)).T / 2
        return np.array([node.id for node in nodes], object), centres_m, halves_m, halves_m.max(initial=0)

    def _close(self, one: int, others: frozenset[int]) -> list[int]:
        """Those within NEAR_M along both axes, without a look at every node of a large graph."""
        if not _has_box(node := self._nodes[one]):
            return []
        ids, centres_m, halves_m, largest_m = self._sorted(others)
        (x_m, y_m, _), reach_m = node.position, np.array(node.size[:2]) / 2 + NEAR_M
        span_m = reach_m[0] + largest_m
        strip = slice(*centres_m[0].searchsorted((x_m - span_m, x_m + span_m)))
        gaps_m = np.abs(centres_m[:, strip] - ((x_m,), (y_m,))) - halves_m[:, strip]
        return list(ids[strip][(gaps_m < reach_m[:, None]).all(axis=0)])

    def _holds(self, one: int, predicate: str, other: int) -> bool:
        a, b = self._box(one), self._box(other)
        if (a.node.position, a.node.size) == (b.node.position, b.node.size):
            return False  # the same box twice says nothing of where one is from the other
        match predicate:
            case "on":
                return self._is_on(a, b)
            case "in":
                return self._is_in(a, b)
            case "contain":
                return self._is_in(b, a)
            case "above":
                return self._is_above(a, b)
            case "under":
                return self._is_above(b, a)
            case "next to":
                return self._is_next_to(a, b)
        return math.hypot(a.plan_gap_m(b), a.height_gap_m(b)) < NEAR_M and self._share_a_room(a, b)

    def _is_on(self, a: _NodeBox, b: _NodeBox) -> bool:
        if b.node.id in self._derived("on").get(a.node.id, ()):
            return True
        if not a.is_in_line(b):
            return False
        if b.kind.hollow:
            return -max(_HOB_SHARE * (b.top_m - b.low_m), _TOUCHING_M) < a.low_m - b.top_m < _TOUCHING_M
        # A chair's box takes in part of the table that it is pushed under, and what stands there.
        if b.name in _SEATS and a.low_m < b.top_m and not self.stored("on").get(a.node.id):
            return a.z_m > b.low_m and not a.is_between_legs(b) and not self._is_stored(a, "under", b)
        return abs(a.low_m - b.top_m) < _TOUCHING_M and a.z_m > b.top_m

    def _is_in(self, a: _NodeBox, b: _NodeBox) -> bool:
        is_dish = b.kind.hollow and b.kind.rough_size_m < _DISH_M
        if (b.name in _SEATS or is_dish) and self._is_on(a, b):
            return True
        is_within = a.is_in_line(b) and b.low_m < a.z_m and a.low_m < b.top_m - _TOUCHING_M
        return is_within and b.name not in _SEATS and b.node.layer == "object" and can_contain(b.name)

    def _is_above(self, a: _NodeBox, b: _NodeBox) -> bool:
        if self._is_on(a, b) or b.is_between_legs(a):
            return not self._is_stored(b, "in", a)
        if a.is_in_line(b) or b.is_in_line(a):
            # A book on the floor is under the table, but not under the laptop on that table.
            is_screened = any(
                self._is_stored(b, "under", support) or b.is_between_legs(support)
                for support in map(self._box, self._supports(a.node.id))
                if support.node.layer == "object"
            )
            margin_m = _LEVEL_M if a.node.layer == "surface" else 0  # a thing's own top is a surface too
            return a.low_m > b.top_m - _TOUCHING_M and a.z_m > b.top_m + margin_m and not is_screened
        is_hung = a.is_smaller(b) and a.low_m > b.top_m + _LEVEL_M and not self._is_supported(a)
        return is_hung and a.plan_gap_m(b) < _OVERHANG_M and self._share_a_room(a, b)

    def _is_next_to(self, a: _NodeBox, b: _NodeBox) -> bool:
        is_stacked = any(
            one.is_in_line(other) or other.node.id in self._supports(one.node.id)
            for one, other in ((a, b), (b, a))
        )
        is_level = a.height_gap_m(b) < _LEVEL_M
        return is_level and a.plan_gap_m(b) < NEXT_TO_M and not is_stacked and self._share_a_room(a, b)

    def _is_stored(self, a: _NodeBox, predicate: str, b: _NodeBox) -> bool:
        return b.node.id in self.stored(predicate).get(a.node.id, ())

    def _is_supported(self, box: _NodeBox) -> bool:
        return any(self._nodes[support].layer == "object" for support in self._supports(box.node.id))

    def _share_a_room(self, a: _NodeBox, b: _NodeBox) -> bool:
        """True unless the graph puts a wall between them."""
        own, others = ({room.id for room in self.rooms_of(box.node)} for box in (a, b))
        return not (own and others) or not own.isdisjoint(others)

    def rooms_of(self, node: Node) -> list[Node]:
        return [self._nodes[id] for id in sorted(self._supports(node.id)) if self._nodes[id].layer == "room"]


def can_contain(label: str) -> bool:
    """Whether anything can be "in" a thing of this label. Of an unknown kind, that is not ruled out."""
    kind = kind_of(label)
    return kind.hollow or kind.size_m is None or common_name(label) in (*_SEATS, *_ALSO_HOLLOW)


def is_photo(graph: SceneGraph) -> bool:
    """Whether the graph is a photo's, whose nodes have no place in a map."""
    is_nowhere = bool(graph.nodes) and not any(any((*node.position, *node.size)) for node in graph.nodes)
    return graph.frame_id == "photo" or is_nowhere


def photo_relations(graph: SceneGraph) -> Iterator[tuple[int, str, int]]:
    """What the boxes in a photo show, as subject, predicate and object. An image's y runs downwards."""
    nodes = graph.nodes if is_photo(graph) else ()
    boxes = {node.id: _bounds(node.outline) for node in nodes if node.outline}
    for one, other in itertools.permutations(boxes, 2):
        (x0, y0, x1, y1), (left, top, right, bottom) = boxes[one], boxes[other]
        if (x0 + x1) / 2 < left and x1 < (left + right) / 2:
            yield from ((one, "left of", other), (other, "right of", one))
        if (y0 + y1) / 2 < top and y1 < (top + bottom) / 2 and x0 < right and left < x1:
            yield from ((one, "above", other), (other, "under", one))
        if max(left - x1, x0 - right, top - y1, y0 - bottom) < max(x1 - x0, y1 - y0) / 2:
            yield from ((one, "near", other), (other, "near", one))


def _bounds(corners: Iterable[tuple[float, float]]) -> tuple[float, float, float, float]:
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _has_box(node: Node) -> bool:
    return node.layer in ("object", "surface") and any(node.size)
