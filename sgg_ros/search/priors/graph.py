"""The default prior: a target is likelier at and around the things it is usually kept with."""

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.search.places import Places
from sgg_ros.search.priors.placements import lifts
from sgg_ros.sensing.poses import gap_to_box_m

_REACH_M = np.array([[0.3], [1.3]])  # of a landmark's furniture, and of its room
_LAST_SEEN_LIFT = 300.0


def graph_bias(target: str, graph: SceneGraph, places: Places, before_s: float) -> Floats:
    """A weight for each cell, 1 where the graph says nothing.

    Sightings of the target after `before_s` are left out: the belief has counted those itself.
    """
    votes, voters = np.zeros((2, places.count)), np.zeros((2, places.count))
    remembered = np.ones(places.count)
    for node in graph.objects:
        centre_m, size_m = np.array(node.position[:2]), node.size[:2]
        cells = places.near(centre_m, float(max(size_m) / 2 + 2.5 * _REACH_M[1, 0]))
        gaps_m = gap_to_box_m(places.centres_m[cells], centre_m, size_m)
        weights = node.confidence * np.exp(-0.5 * (gaps_m / _REACH_M) ** 2)
        if node.label != target:
            votes[:, cells] += weights * np.log(lifts(target, node.label))[:, None]
            voters[:, cells] += weights
        elif node.last_seen_s <= before_s:
            remembered[cells] += _LAST_SEEN_LIFT * weights[0]
    # Neighbouring landmarks repeat each other's message, so they are averaged, not multiplied.
    return np.asarray(remembered * np.exp((votes / (voters + 0.3)).sum(axis=0)))
