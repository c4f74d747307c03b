import pytest
from box_worlds import box, cup, fused, simulator, views
from tabletops import triplets

from sgg_ros.fusion import Fusion


def test_a_counter_without_a_class_is_a_surface_until_it_is_taken_away():
    fusion, sim = Fusion(), simulator(box(None, 4, 4, [1.6, 0.8, 0.9], name="counter"), cup(on="counter"))
    graph = fused(fusion, views(sim), views(sim, [(3.5, 5.6), (4, 5.6), (4.5, 5.6)]))
    (surface,) = graph.layer("surface")
    assert surface.position == pytest.approx((4, 4, 0.9), abs=0.1)
    assert surface.size[:2] == pytest.approx((1.6, 0.8), abs=0.2)
    assert triplets(graph) == {("cup", "on", "surface")}
    assert [node.id for node in fused(fusion, views(sim)).layer("surface")] == [surface.id]
    assert not fused(fusion, views(simulator()), views(simulator())).nodes
