"""A simulation or a replay in the namespace of a real robot neither changes its graph nor moves it."""

import pytest
from action_msgs.msg import GoalStatusArray
from nodes.samples import CUP_ON_TABLE
from nodes.system import System
from sensing.recordings import scene
from sensor_msgs.msg import Image
from sgg_ros.msg import Examples, Like, LocalSceneGraph
from sgg_ros.srv import GraphFile, NoteFind, Query
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from sgg_ros.graph.graph_file import load_graph, save_graph
from sgg_ros.graph.scene_graph import PastFind, SceneGraph
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import link_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import past_find_to_msg
from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.sensing.robot_profile import RobotProfile


@pytest.fixture
def other(system):
    """A second launch in the same namespace."""
    (folder := system.folder / "other").mkdir()
    other = System(system.namespace, folder)
    yield other
    other.close()


def test_the_demo_and_calls_meant_for_it_leave_the_real_graph_alone(system, other):
    save_graph(CUP_ON_TABLE, home := system.folder / "graphs/home.json")
    save_graph(SceneGraph(), home.with_name("empty.json"))
    folder = "-p", f"graph_folder:={home.parent}"
    system.launch(["fusion_node"], ros_args=folder, sim="none", graph="home.json")
    # A real camera that has the simulated one's name, and a pose at any time.
    link = link_to_msg("map", "camera_optical", RobotProfile().base_from_camera, stamp_to_msg(0))
    system.publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[link]))

    other.launch(only=["sim_node", "planner_node"], perception="oracle")
    other.launch(ros_args=folder, only=["fusion_node"], perception="oracle")
    other.until(lambda: "found banana at" in other.log("planner_node"), 120)
    assert "not confirmed" not in other.log("planner_node")
    for kind, service, fields in [
        (NoteFind, "sgg/note_find", {"find": past_find_to_msg(PastFind("banana", (1, 1, 1)))}),
        (GraphFile, "sgg/save", {"name": "home.json"}),
        (GraphFile, "sgg/load", {"name": "empty.json"}),
        (Trigger, "sgg/reset", {}),
    ]:
        for _ in range(3):  # until the client has found both servers
            system.call(kind, service, **fields)
    other.interrupt(*other.processes)

    system.until(lambda: system.call(GraphFile, "sgg/save", name="after.json").success)
    after = load_graph(home.with_name("after.json"))
    assert ({node.label for node in after.nodes}, after.finds) == ({"cup", "dining table"}, ())
    assert load_graph(home) == CUP_ON_TABLE


@pytest.mark.parametrize("mode", [{}, {"sim": "none", "recording": "bag"}, {"sim": "none", "video": "v.avi"}])
def test_alone_it_has_every_service_but_replaces_no_file_of_a_real_robot(system, mode):
    save_graph(CUP_ON_TABLE, home := system.folder / "graphs/home.json")
    system.launch(["fusion_node"], ros_args=["-p", f"graph_folder:={home.parent}"], **mode)
    assert system.call(GraphFile, "sgg/save", name="mine.json").success
    assert system.call(GraphFile, "sgg/load", name="home.json").success
    refusal = system.call(GraphFile, "sgg/save", name="home.json")
    assert (refusal.success, "may be a real robot's graph" in refusal.message) == (False, True)
    assert system.call(GraphFile, "sgg/save", name="mine.json").success
    assert system.call(Trigger, "sgg/reset").success
    assert not system.call(Query, "sgg/query", text="cup").nodes
    assert load_graph(home) == load_graph(home.with_name("mine.json")) == CUP_ON_TABLE

    save_graph(SceneGraph(), home.with_name("mine.json"))  # the real robot has taken that name since
    assert system.call(GraphFile, "sgg/load", name="home.json").success  # an empty graph replaces no file
    assert not system.call(GraphFile, "sgg/save", name="mine.json").success


@pytest.mark.parametrize("source", ["recording", "video"])
def test_a_replay_under_ros2_run_keeps_off_a_real_robots_topics_and_frames(system, public_data, source):
    file = public_data / "kitchen" if source == "recording" else scene.write_video(system.folder / "v.avi")
    real = system.listen(Image, topics.COLOR), system.listen(TFMessage, "tf")
    images = system.listen(Image, f"{source}/{topics.COLOR}")
    system.run("camera_node", **{source: file})
    assert system.until(lambda: images or any(real)) is images
    assert images[0].header.frame_id == f"{source}/camera_optical"


def test_the_oracle_under_ros2_run_has_a_frame_of_its_own(system):
    graphs = system.listen(LocalSceneGraph, "sgg/local_graph", LATCHED)
    system.run("sim_node", perception="oracle")
    assert system.until(lambda: graphs)[0].header.frame_id == "sim/camera_optical"


def test_the_real_robots_perception_is_not_briefed_by_a_simulation(system, other):
    system.run("sgg_node", **{"perception.survey": "never"})
    answers, likes = system.listen(Examples, topics.EXAMPLES), system.publisher(Like, topics.LIKE, LATCHED)
    likes.publish(Like(id="real"))
    system.until(lambda: answers)
    other.run("sim_node", perception="oracle")
    other.until_active("sim_node")

    def heeded():
        answers.clear()
        likes.publish(Like(id="simulated"))
        system.idle(0.5)
        likes.publish(Like())  # the end of a search is always heeded
        system.until(lambda: answers and answers[-1].id == "")
        return [answer.id for answer in answers]

    system.until(lambda: heeded() == [""])  # this test may discover the simulator before sgg_node does
    assert heeded() == [""]


def test_the_target_of_a_simulated_planner_is_not_searched_for_by_the_real_robot(system, other):
    pytest.importorskip("nav2_msgs")
    from nodes.test_robots import launch, stand_in

    # The goal is sent once, often before DDS has found the real planner. So this test delivers it.
    statuses = other.listen(GoalStatusArray, "sgg/search/_action/status", LATCHED)
    other.run("planner_node", target="frisbee")  # nothing in its names tells that it is simulated
    (status,) = other.until(lambda: [each for array in statuses for each in array.status_list][:1])
    other.interrupt("planner_node")

    robot = stand_in(system)
    try:
        launch(system)
        system.until_active("planner_node")
        result = system.search("frisbee", goal_id=status.goal_info.goal_id).result
        assert "the target of another launch" in result.message
        assert not robot.goals
    finally:
        robot.close()
