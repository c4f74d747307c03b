"""A graph against the truth (docs/evaluation.md)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgg_ros.evaluation.fusion.walk import TrueThing
from sgg_ros.graph.scene_graph import Node, SceneGraph
from sgg_ros.graph.vocabulary import kind_name

_MATCH_M = 0.2  # a node stands for a thing if its centre is this near to the thing's box


@dataclass
class MatchCounts:
    """True positives, false positives and false negatives."""

    right: int = 0
    wrong: int = 0
    missed: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.wrong + self.missed, 1)

    def add(self, claimed: Collection[object], true: Collection[object]) -> None:
        right = len(set(claimed) & set(true))
        self.right += right
        self.wrong += len(claimed) - right
        self.missed += len(true) - right


@dataclass
class GraphScores:
    """The scores of graphs, summed over walks. A duplicate is a wrong object too."""

    objects: MatchCounts = field(default_factory=MatchCounts)
    supports: MatchCounts = field(default_factory=MatchCounts)
    duplicates: int = 0
    errors_m: list[float] = field(default_factory=list)

    def add(self, graph: SceneGraph, truth: Sequence[TrueThing], counted: Collection[int]) -> None:
        """Score one graph. A thing that was too seldom in clear view counts neither for nor against it.

        Nor does one node for each part of a thing, such as a pillow on a bed.
        """
        truth_of = match(graph.objects, truth)
        parts = [replace(t, label=part, names=frozenset()) for t in truth for part in t.shows]
        excused = match([node for node in graph.objects if node.id not in truth_of], parts)
        objects = [node for node in graph.objects if node.id not in excused]
        name = {
            node.id: truth_of[node.id].id if node.id in truth_of else ("false", node.id) for node in objects
        }
        name = {id: own for id, own in name.items() if id not in truth_of or own in counted}
        self.objects.add(list(name.values()), counted)
        resting = [(r.subject, r.object) for r in graph.relations if r.predicate == "on"]
        claimed = [(name[top], name[under]) for top, under in resting if top in name and under in name]
        true = [(t.id, t.rests_on) for t in truth if t.id in counted and t.rests_on in counted]
        self.supports.add(claimed, true)
        for node in objects:
            if node.id not in truth_of:
                self.duplicates += any(stands_for(node, thing) for thing in truth)
            elif node.id in name:
                self.errors_m.append(float(np.linalg.norm(node.position - truth_of[node.id].centre_m)))

    def summary(self) -> dict[str, float | None]:
        claimed = max(self.objects.right + self.objects.wrong, 1)
        return {
            "object_f1": round(self.objects.f1, 3),
            "precision": round(self.objects.right / claimed, 3),
            "recall": round(self.objects.right / max(self.objects.right + self.objects.missed, 1), 3),
            "duplicate_rate": round(self.duplicates / claimed, 3),
            "centre_error_m": round(float(np.median(self.errors_m)), 3) if self.errors_m else None,
            "support_f1": round(self.supports.f1, 3),
        }


def stands_for(node: Node, thing: TrueThing) -> bool:
    is_named_so = kind_name(node.label) in {thing.label, *thing.names}
    return is_named_so and thing.gap_m(np.array(node.position)) <= _MATCH_M


def match(nodes: Sequence[Node], truth: Sequence[TrueThing]) -> dict[int, TrueThing]:
    """The true thing of each node that has one, by the node's id, one to one."""
    worth = np.zeros((len(nodes), len(truth)))
    for (row, node), (column, thing) in product(enumerate(nodes), enumerate(truth)):
        if stands_for(node, thing):
            worth[row, column] = 100 - np.linalg.norm(node.position - thing.centre_m)
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {nodes[row].id: truth[column] for row, column in pairs if worth[row, column]}
