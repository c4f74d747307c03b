import pytest
from box_worlds import cup, labels, simulator, table, views

from sgg_ros.fusion import Fusion
from sgg_ros.pipeline import map_frames


@pytest.mark.parametrize(("count", "saved"), [(0, [[]]), (4, [["cup", "dining table"]])])
def test_ctrl_c_saves_what_has_been_mapped(count, saved):
    def frames():
        for view in list(views(simulator(table(), cup())))[:count]:
            yield view.graph, view.map_from_camera
        raise KeyboardInterrupt

    graphs = []
    with pytest.raises(KeyboardInterrupt):
        map_frames(frames(), lambda graph, _: graph, Fusion(), graphs.append)
    assert list(map(labels, graphs)) == saved
