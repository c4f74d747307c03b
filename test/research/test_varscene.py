import numpy as np
import torch
from saved_homes import FLAT, saved_graph

from sgg_ros.research import graph_kernels, varscene
from sgg_ros.research.room_graph import NEXT_TO, RoomGraph, room_graphs
from sgg_ros.research.varscene import VarScene

ROOMS = [room for room, _ in room_graphs(saved_graph(FLAT))]


def laid_tables(*cups):
    """A table for each number, with that many cups. The first two cups are side by side."""
    labels, edges = [], []
    for count in cups:
        edges += [(len(labels) + 1 + cup, "on", len(labels)) for cup in range(count)]
        labels += ["table", *["cup"] * count]
    return RoomGraph.of(dict(enumerate(labels)), [*edges, (1, NEXT_TO, 2)])


def test_each_pair_on_one_support_counts_once_as_a_chance_to_be_side_by_side():
    tried, taken, more = VarScene([laid_tables(2)], 1.0).tally([laid_tables(5, 4)])[0].tolist()
    # The choices: a table in the room, a cup on a table, and a cup next to a cup on the same table.
    assert (tried, taken, more) == ([1, 2, 5 * 4 / 2 + 4 * 3 / 2], [1, 2, 1], [1, 4 + 3, 0])


def test_tuning_alone_draws_the_samples_towards_the_real_graphs(monkeypatch):
    rooms, random = [[ROOMS[0]]], np.random.default_rng(0)
    torch.manual_seed(0)
    model = varscene.VarScene(ROOMS, 1.0)
    monkeypatch.setattr(model, "negative_elbo", lambda tally: torch.zeros(len(tally)))
    monkeypatch.setattr(varscene, "_TUNING_RATE", 0.02)

    def likeness():
        samples = model.like(ROOMS[:1] * 100, random)
        return graph_kernels.cosines([ROOMS[0], *samples], graph_kernels.labels)[0, 1:].mean()

    before = likeness()
    varscene.tune_by_mmd(model, rooms, 0)
    assert before < 0.6 < 0.8 < likeness()
