"""Each field of each input, wrong in each way: it is refused by name, or what comes of it is sound."""

import re
from dataclasses import replace

import numpy as np
import pytest
from box_worlds import fused
from nodes.samples import CAMERA, CUP_ON_TABLE, STAMP_NS, cup_ahead
from nodes.spoiling import BAD_CALLS, BAD_GOALS, faults_of, spoiled
from nodes.test_search import under_way
from sgg_ros.msg import Labels, View
from std_msgs.msg import Header

from sgg_ros.errors import InputError
from sgg_ros.fusion import Fusion
from sgg_ros.graph.scene_graph import PastFind
from sgg_ros.nodes.conversions import geometry as geometry
from sgg_ros.nodes.conversions import graphs as graphs
from sgg_ros.nodes.conversions import images as images
from sgg_ros.nodes.conversions.search import labels_from_msg
from sgg_ros.sensing.live_camera import CameraTopics, LiveCamera
from sgg_ros.sensing.messages import map_from_msg
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.sensing.transforms import TransformBuffer

STAMP = geometry.stamp_to_msg(STAMP_NS)
EYE, MAP = Header(stamp=STAMP, frame_id="eye"), Header(stamp=STAMP, frame_id="map")
MOUNT = RobotProfile().base_from_camera

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def accepted(message, read):
    """By the fault's name, what was made of each message that was not refused."""
    made = {}
    for name, fault in faults_of(message).items():
        try:
            made[name] = read(spoiled(message, fault))
        except InputError:
            continue
    return made


def not_finite(names):
    """The fields in which NaN or infinity got through."""
    return {name.partition(":")[0] for name in names if re.search(r": (nan|-?inf)$", name)}


def test_a_view_and_its_local_graph():
    graph = graphs.local_graph_to_msg(cup_ahead(), STAMP)
    view = View(header=MAP, map_from_camera=geometry.transform_to_msg(MOUNT), graph=graph)
    made = accepted(view, graphs.view_from_msg)
    assert not_finite(made) == {"graph.depth"}
    assert np.isnan([made[f"graph.depth: {name}"].graph.depth_m for name in ("inf", "-inf")]).all()
    assert not [
        name for name in made if re.search(r"frame_id|labels|scores|width|height|huge|points: s", name)
    ]
    for name, each in made.items():
        later = [replace(each, graph=replace(each.graph, stamp_s=each.graph.stamp_s + s)) for s in range(6)]
        things = fused(Fusion(), later).objects
        assert np.isfinite([[*thing.position, *thing.size] for thing in things]).all(), name


def test_a_local_graph_past_the_limits():
    graph = graphs.local_graph_to_msg(replace(cup_ahead(), depth_m=None), STAMP)
    graph.objects *= 500
    assert len(graphs.local_graph_from_msg(graph).objects) == 1000
    with pytest.raises(InputError, match="4x480 is too narrow"):
        graphs.local_graph_from_msg(spoiled(graph, (["width"], 4)))
    graph.objects.append(graph.objects[0])
    with pytest.raises(InputError, match="limit of 1000"):
        graphs.local_graph_from_msg(graph)


def test_a_scene_graph():
    first = replace(CUP_ON_TABLE.nodes[0], outline=((0, 0), (1, 0), (1, 1)))
    graph = replace(CUP_ON_TABLE, nodes=(first, CUP_ON_TABLE.nodes[1]), finds=(PastFind("cup", (1, 2, 0.8)),))
    made = accepted(graphs.scene_graph_to_msg(graph, STAMP), graphs.scene_graph_from_msg)
    assert not_finite(made) == set()
    assert not [name for name in made if re.search(r"frame_id|huge|outline: short|finds.0", name)]


def test_a_map_a_transform_and_labels():
    grid = geometry.map_to_msg(OccupancyMap(np.zeros((3, 4)), 0.05, Pose2D(1, 2)), MAP)
    made = accepted(grid, lambda grid: (geometry.frame_of(grid), map_from_msg(grid)))
    assert set(made) == {"header.stamp: zero", "info.map_load_time: zero"}

    def add(link):
        pose = geometry.transform_from_msg(link.transform)
        TransformBuffer().add(link.header.frame_id, link.child_frame_id, pose, 0)

    assert set(accepted(geometry.link_to_msg("base", "eye", MOUNT, STAMP), add)) == {"header.stamp: zero"}
    assert set(accepted(Labels(labels=["cup", "book"]), labels_from_msg)) == {"labels: short", "error: empty"}


@pytest.mark.parametrize("part", ["color_info", "color", "depth"])
def test_a_camera_gives_the_true_frame_or_none(part):
    camera = CAMERA.resized(64, 48)
    whole = {
        "color_info": images.camera_to_msg(camera, EYE),
        "color": images.color_to_msg(np.full((48, 64, 3), 9, np.uint8), EYE),
        "depth": images.depth_to_msg(np.full((48, 64), 2.0), EYE),
    }

    def take(message):
        live = LiveCamera(CameraTopics("rgb", "k", "depth", "k"), 0.01, TransformBuffer(), lambda: None)
        for name, each in (whole | {part: message}).items():
            getattr(live, f"add_{name}")(each)
        return live.take()

    frames = {name: taken[0] for name, taken in accepted(whole[part], take).items() if taken}
    wrong = [n for n, f in frames.items() if f.camera != camera or f.color.min() != 9 or f.depth_m.min() != 2]
    assert wrong == []


def test_bad_goals_and_calls_are_refused_and_end_no_search(system):
    system.launch(target="none", perception="oracle")
    search, _ = under_way(system)
    system.change("sim_node", "deactivate")  # so that the search lasts
    for kind, service, fields in BAD_CALLS:
        answer = system.call(kind, service, **fields)
        assert (answer.success, "Traceback" in answer.message) == (False, False), answer.message
    for goal in BAD_GOALS:
        result = system.search(
            **{name: getattr(goal, name) for name in goal.get_fields_and_field_types()}
        ).result
        assert (result.outcome, "Traceback" in result.message) == ("failed", False), result.message
    search.cancel_goal_async()
    assert system.end_of(search).result.outcome == "canceled"
