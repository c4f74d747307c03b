import numpy as np
import pytest

from sgg_ros.research import graph_kernels
from sgg_ros.research.evaluation import evaluate_graph_models
from sgg_ros.research.evaluation.independent_triplets import IndependentTriplets
from sgg_ros.research.evaluation.naming import scores
from sgg_ros.research.evaluation.sampling import squared_mmd
from sgg_ros.research.room_graph import RoomGraph


def test_an_unseen_label_and_a_tie_are_misses():
    chances = np.array([[0.7, 0.3], [0.5, 0.5], [0.1, 0.9], [0.2, 0.8]])
    assert scores(np.log(chances), np.array([0, 0, -1, 0])) == pytest.approx([25, 75, np.log(0.07) / 3])


def test_mmd_does_not_pair_a_room_with_its_own_rescans():
    bed, oven, sink = (RoomGraph((label,), ()) for label in ("bed", "oven", "sink"))
    unlike = np.exp(-2)
    terms = squared_mmd([bed, bed], [[bed] * 3, [oven], [sink]], graph_kernels.labels)
    assert terms.mean() == pytest.approx(1 + unlike - 2 * (1 + 2 * unlike) / 3)


@pytest.mark.long
def test_both_models_beat_their_baselines_on_held_out_rooms(public_data):
    results = evaluate_graph_models(public_data / "3dssg", 1)
    assert results["naming"]["lead"]["log_likelihood"][0] > 0
    assert all(low > 0 for low, _ in results["sampling"]["lead"].values())
    assert results["sampling"]["varscene"]["copies"] < 1


def test_the_baseline_samples_rooms_in_which_nothing_is_next_to_anything():
    bed = RoomGraph(("bed", "floor"), ((0, "on", 1),))
    sample = IndependentTriplets([[bed]], adds=True).like(bed, np.random.default_rng(0))
    assert list(graph_kernels.triplets(sample)) == [("bed", "on", "floor")]
