import numpy as np
import pytest
from box_worlds import box, simulator, table, views

from sgg_ros.perception.detections import iou
from sgg_ros.perception.proposals import propose_boxes


def proposals(*things, spoil=lambda depth_m: depth_m):
    """From 1.5 m, and the true boxes of the things."""
    sim = simulator(table(), *things)
    (view,) = views(sim, [(4.2, 2.4)])
    frame = sim.frame()
    boxes = [thing.box for thing in view.graph.objects if thing.label == "gadget"]
    return propose_boxes(spoil(frame.depth_m), frame.camera), np.array(boxes)


def stereo(depth_m):
    """Noise of 2 mm at 1 m, and holes."""
    random = np.random.default_rng(0)
    noisy_m = depth_m + 0.002 * depth_m**2 * random.normal(size=depth_m.shape).clip(-2, 2) / 2
    return np.where(random.random(depth_m.shape) < 0.02, np.nan, noisy_m).astype(np.float32)


@pytest.mark.parametrize("spoil", [lambda depth_m: depth_m, stereo])
def test_a_low_thing_and_a_tall_one_stand_out_of_a_table(spoil):
    wallet = box("gadget", 3.7, 3.9, [0.12, 0.09, 0.025], rests_on="table")
    flask = box("gadget", 4.4, 4.1, [0.08, 0.08, 0.3], rests_on="table")
    found, true = proposals(wallet, flask, spoil=spoil)
    assert (iou(true[:, None], found).max(axis=1) > 0.6).tolist() == [True, True]
    assert len(found) <= 4


def test_a_bare_table_and_no_depth_at_all_give_nothing():
    assert len(proposals()[0]) == 0
    assert len(proposals(spoil=lambda depth_m: depth_m * np.nan)[0]) == 0
