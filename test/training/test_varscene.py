from sgg_ros.graph.room_graph import NEXT_TO, RoomGraph
from sgg_ros.training.varscene import VarScene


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
