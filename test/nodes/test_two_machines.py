"""The recipe for a robot and a workstation, on a bad network."""

import math
import os

import pytest
from nodes.workstation import Workstation

from sgg_ros.nodes.conversions.geometry import vector_from_msg
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import load_world

pytest.importorskip("nav2_msgs")
from nodes.stand_in_robot import StandInRobot


class CameraRobot(StandInRobot):
    """It sends rendered images, and leaves all perceiving to sgg_node."""

    _rendered = None, None

    def __init__(self, namespace, sim):
        super().__init__(namespace, sim)
        for publisher in [each for each in self.node.publishers if each.topic.startswith("sgg/")]:
            self.node.destroy_publisher(publisher)

    def _publish_frame(self, stamp):
        if self._rendered[0] != self.sim.pose:
            self._rendered = self.sim.pose, self.sim.frame()
        frame = self._rendered[1]
        self._camera.publish(Frame(0, "camera", frame.camera, frame.color, frame.depth_m), stamp)


@pytest.mark.skipif(os.geteuid() != 0, reason="under sudo, the tests may make no second network")
@pytest.mark.long
def test_a_search_succeeds_with_perception_elsewhere_2_percent_lost_and_2_s_of_skew(system):
    sim = Simulator(load_world(None), RobotProfile(image_width=640, image_height=480))
    robot, desk = CameraRobot(system.namespace, sim), Workstation(loss_percent=2, skew_s=2)
    both = {"sim": "none", "relay": "true", "environment": {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}}
    try:
        system.launch(["camera_node", "planner_node"], **both)
        system.launch(["fusion_node"], ros_args=["-p", "autosave_s:=0.0"], **both)
        system.under = desk.command
        system.launch(["sgg_node"], **both)
        system.says("planner_node", "the clock of sgg_node on", "is 2.0 s ahead of this one")
        result = system.search("banana", 400).result

        assert result.outcome == "found", result.message
        found_m = vector_from_msg(result.position.point)
        assert min(math.dist(found_m, thing.position) for thing in sim.truth if thing.label == "banana") < 0.5
        assert result.photo.data
        came, dropped = desk.packets("desk")
        assert dropped / came == pytest.approx(0.02, abs=0.01)
        system.until(lambda: "is 2.0 s behind this one" in system.log("sgg_node"))
        system.interrupt(*system.processes)
    finally:
        desk.close()
        robot.close()
