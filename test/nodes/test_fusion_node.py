import itertools

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Path
from nodes.samples import CUP_ON_TABLE, STAMP_NS, cup_ahead
from sgg_ros.msg import LocalSceneGraph, PastFind, View
from sgg_ros.srv import GraphFile, NoteFind, Query
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.nodes.conversions.geometry import link_to_msg, map_to_msg, pose_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import local_graph_to_msg
from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile

_stamps_ns = itertools.count(STAMP_NS, 10**9)


@pytest.fixture(scope="module")
def fusion(shared_system):
    system = shared_system
    save_graph(CUP_ON_TABLE, system.folder / "graphs/cup.json")
    system.run("fusion_node", graph_folder=system.folder / "graphs")
    system.tf = system.publisher(TFMessage, "tf")
    system.graphs = system.publisher(LocalSceneGraph, "sgg/local_graph", LATCHED)
    system.views = system.listen(View, "sgg/views", LATCHED)
    base_from_eye = RobotProfile(camera_tilt_deg=0).base_from_camera
    static = TFMessage(transforms=[link_to_msg("base", "eye", base_from_eye, stamp_to_msg(0))])
    system.publisher(TFMessage, "tf_static", LATCHED).publish(static)
    return system


def show(system, graph, stamp_ns):
    """The graph comes first, then poses from either side of its stamp. Halfway, the robot is at x = 5."""
    graph.header.stamp = stamp_to_msg(stamp_ns)
    system.graphs.publish(graph)
    system.idle(0.1)
    for x_m, at_ns in ((4, stamp_ns - 10**7), (6, stamp_ns + 10**7)):
        link = link_to_msg("map", "base", Pose2D(x_m, 0).matrix(), stamp_to_msg(at_ns))
        system.tf.publish(TFMessage(transforms=[link]))


def show_cup(system):
    stamp_ns = next(_stamps_ns)
    show(system, local_graph_to_msg(cup_ahead(), stamp_to_msg(0)), stamp_ns)
    system.until(lambda: system.views and nanoseconds(system.views[-1].header.stamp) == stamp_ns)
    return system.views[-1]


def test_a_local_graph_waits_for_tf_and_lands_in_the_map(fusion):
    fusion.call(Trigger, "sgg/reset")
    for _ in range(6):
        show_cup(fusion)
    [cup] = fusion.call(Query, "sgg/query", text="cup").nodes
    np.testing.assert_allclose([cup.position.x, cup.position.y, cup.position.z], [7, 0, 1.2], atol=0.05)


def test_malformed_messages_cost_only_themselves(fusion):
    no_rotation = TransformStamped(child_frame_id="base")
    no_rotation.transform.rotation.w = 0.0
    fusion.tf.publish(TFMessage(transforms=[no_rotation]))
    fusion.until(lambda: "not a pose" in fusion.log("fusion_node"))
    fusion.graphs.publish(LocalSceneGraph())
    fusion.idle(1.1)
    short = local_graph_to_msg(cup_ahead(), stamp_to_msg(0))
    short.depth.pop()
    show(fusion, short, next(_stamps_ns))
    fusion.until(lambda: "4799 depths" in fusion.log("fusion_node"))
    assert show_cup(fusion).map_from_camera.translation.x == pytest.approx(5)


def test_load_query_save_and_reset(fusion):
    markers = fusion.listen(MarkerArray, "sgg/markers")

    def last_drawn(action):
        return markers and ("object", 3, action) in {(m.ns, m.id, m.action) for m in markers[-1].markers}

    assert fusion.call(GraphFile, "sgg/load", name="cup.json").success
    assert [node.id for node in fusion.call(Query, "sgg/query", text="mugs on the table").nodes] == [3]
    counted = fusion.call(Query, "sgg/query", text="How many mugs are on the table?")
    assert (counted.success, counted.message, len(counted.nodes)) == (True, "There is 1.", 1)
    missed = fusion.call(Query, "sgg/query", text="cup near a laptop")
    assert (missed.success, missed.message.endswith("but no laptop was seen.")) == (True, True)
    fusion.until(lambda: last_drawn(Marker.ADD))
    assert fusion.call(GraphFile, "sgg/save", name="days/monday.json").success
    assert {node.id for node in load_graph(fusion.folder / "graphs/days/monday.json").nodes} == {3, 7}
    assert fusion.call(Trigger, "sgg/reset").success
    fusion.until(lambda: last_drawn(Marker.DELETE))
    assert not fusion.call(Query, "sgg/query", text="cup").nodes


def test_a_find_under_a_name_is_the_object_that_it_was_seen_as(fusion):
    assert fusion.call(GraphFile, "sgg/load", name="cup.json").success
    [table] = fusion.call(Query, "sgg/query", text="table").nodes
    find = PastFind(label="the heirloom", position=table.position)
    assert fusion.call(NoteFind, "sgg/note_find", find=find, seen_as=table.label).success
    assert len(fusion.call(Query, "sgg/query", text="things").nodes) == 2


def test_services_say_why_they_fail(fusion):
    save_graph(SceneGraph("odom"), fusion.folder / "graphs/odom.json")
    for response, cause in [
        (fusion.call(GraphFile, "sgg/load", name="missing.json"), "No such file"),
        (fusion.call(GraphFile, "sgg/load", name="odom.json"), "its frame is 'odom'"),
        (fusion.call(GraphFile, "sgg/save", name="long" * 100), "too long"),
        (fusion.call(Query, "sgg/query", text="bananna"), "banana"),
        (fusion.call(Query, "sgg/query", text="cup behind the laptop"), "depends on where one stands"),
    ]:
        assert not response.success
        assert cause in response.message


@pytest.mark.parametrize("service", ["sgg/save", "sgg/load"])
def test_files_outside_the_folder_are_out_of_reach(fusion, service, tmp_path):
    outside = fusion.folder / "outside.json"
    outside.write_text("mine")
    link = fusion.folder / "graphs" / tmp_path.name
    link.symlink_to(outside)
    (door := link.with_suffix(".door")).symlink_to(fusion.folder)
    sideways = (
        "days/../../outside.json",
        "../graphs2/cup.json",
        f"{door.name}/outside.json",
        f"{door.name}/new/a.json",
    )
    before = set(fusion.folder.iterdir())
    for name in ("../outside.json", str(outside), link.name, "", ".", *sideways):
        response = fusion.call(GraphFile, service, name=name)
        assert (response.success, "does not name a file inside" in response.message) == (False, True)
    assert (outside.read_text(), set(fusion.folder.iterdir()) - before <= {fusion.folder / "state"}) == (
        "mine",
        True,
    )


def test_slams_path_moves_the_graph_and_the_graph_is_autosaved(system):
    system.run("fusion_node", graph_folder=system.folder / "graphs", autosave_s=0.3, base_frame="base")
    tf, graphs = (
        system.publisher(TFMessage, "tf"),
        system.publisher(LocalSceneGraph, "sgg/local_graph", LATCHED),
    )
    views, paths = system.listen(View, "sgg/views", LATCHED), system.publisher(Path, "trajectory")
    links = {
        ("map", "odom"): np.eye(4),
        ("odom", "base"): Pose2D(5, 0).matrix(),
        ("base", "eye"): RobotProfile(camera_tilt_deg=0).base_from_camera,
    }
    path = Path(header=Header(frame_id="map"))
    for second in range(8):
        stamp = stamp_to_msg(STAMP_NS + second * 10**9)
        tf.publish(
            TFMessage(transforms=[link_to_msg(*frames, pose, stamp) for frames, pose in links.items()])
        )
        graphs.publish(local_graph_to_msg(cup_ahead(), stamp))
        system.until(lambda stamp=stamp: views and views[-1].header.stamp == stamp)
        path.poses.append(PoseStamped(header=Header(stamp=stamp), pose=pose_to_msg(Pose2D(5, 0.5))))
    paths.publish(path)

    def saved_cups_m():
        files = (system.folder / "graphs").glob("autosave-*.json")
        return [node.position[:2] for file in files for node in load_graph(file).objects]

    system.until(lambda: saved_cups_m() == [pytest.approx((7, 0.5), abs=0.05)], timeout_s=10)


def test_ctrl_c_saves_the_graph(system):
    save_graph(CUP_ON_TABLE, system.folder / "graphs/cup.json")
    system.run("fusion_node", graph_folder=system.folder / "graphs")
    assert system.call(GraphFile, "sgg/load", name="cup.json").success
    system.interrupt("fusion_node")
    (saved,) = (system.folder / "graphs").glob("autosave-*.json")
    assert load_graph(saved) == CUP_ON_TABLE


def test_graphs_ahead_of_tf_outwait_a_camera_that_tf_does_not_know(fusion):
    stamp_ns = next(_stamps_ns)
    fusion.graphs.publish(local_graph_to_msg(cup_ahead(), stamp_to_msg(stamp_ns)))
    fusion.call(Query, "sgg/query", text="cup")
    stray = local_graph_to_msg(cup_ahead(), stamp_to_msg(stamp_ns))
    stray.header.frame_id = "stray"
    fusion.until(lambda: fusion.graphs.publish(stray) or "connect 'stray'" in fusion.log("fusion_node"))
    link = link_to_msg("map", "base", Pose2D(5, 0).matrix(), stamp_to_msg(stamp_ns))
    fusion.tf.publish(TFMessage(transforms=[link]))
    fusion.until(lambda: fusion.views and nanoseconds(fusion.views[-1].header.stamp) == stamp_ns)


def test_of_a_burst_of_maps_the_last_gives_the_rooms(fusion):
    maps = fusion.publisher(OccupancyGrid, "map", LATCHED)
    for columns in range(60, 101, 5):
        cells = np.pad(np.zeros((60, columns), np.int8), 2, constant_values=100)
        maps.publish(map_to_msg(OccupancyMap(cells, 0.05, Pose2D(0, 0)), Header(frame_id="map")))
        fusion.idle(0.02)

    def widths_m():
        return [room.size.x for room in fusion.call(Query, "sgg/query", text="room").nodes]

    fusion.until(lambda: widths_m() == [pytest.approx(5, abs=0.12)], 20)
