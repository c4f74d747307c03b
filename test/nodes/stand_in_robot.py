"""A Nav2 robot for tests: the simulator, a perfect detector, and a slow server that stops short."""

import math
import threading
import time
from dataclasses import dataclass, replace

import numpy as np
import rclpy
from box_worlds import perfect_look
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future
from sensor_msgs.msg import Image
from sgg_ros.msg import Labels, LocalSceneGraph
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from sgg_ros.graph.vocabulary import Vocabulary
from sgg_ros.nodes.camera.publisher import CameraPublisher
from sgg_ros.nodes.conversions.geometry import link_to_msg, map_to_msg, stamp_to_msg
from sgg_ros.nodes.conversions.graphs import local_graph_to_msg
from sgg_ros.nodes.conversions.images import color_to_msg
from sgg_ros.nodes.runtime.endpoints import LATCHED
from sgg_ros.sensing.frame import Frame
from sgg_ros.sensing.messages import pose_from_msg
from sgg_ros.sensing.poses import Pose2D, turn_rad

NO_PATH = {"error_code": 208, "error_msg": "no path"}
SHORT_M = SHORT_RAD = 0.25
TICK_S, STEP_M, STEP_RAD = 0.05, 0.05, 0.25
ANSWER_TICKS, TICKS_A_FRAME = 3, 4


@dataclass
class Goal:
    """`fault` is reject, abort or stall."""

    pose: Pose2D
    fault: str | None
    request: object
    is_answered: bool = False
    end: str | None = None


class StandInRobot:
    """It runs on a thread of the test. Its graphs come a frame late, as from a detector."""

    def __init__(self, namespace, sim):
        self.sim, self._start, self._handle = sim, sim.pose, None
        self.reset()
        self.node = node = rclpy.create_node("stand_in", namespace=namespace)
        self._tf = node.create_publisher(TFMessage, "tf", 100)
        self._graphs = node.create_publisher(LocalSceneGraph, "sgg/local_graph", LATCHED)
        self.pictures, self._camera = node.create_publisher(Image, "sgg/image", 5), CameraPublisher(node)
        mount = link_to_msg("base_link", "camera", sim.profile.base_from_camera, stamp_to_msg(0))
        for topic, message in {
            "tf_static": TFMessage(transforms=[mount]),
            "sgg/labels": Labels(labels=Vocabulary().labels),
        }.items():
            node.create_publisher(type(message), topic, LATCHED).publish(message)
        self.map = node.create_publisher(OccupancyGrid, "map", LATCHED)
        self.map.publish(map_to_msg(sim.map, Header(frame_id="map")))
        self._server = ActionServer(
            node,
            NavigateToPose,
            "navigate_to_pose",
            self._execute,
            goal_callback=self._answer,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        self._sleepers, self._ticks, self._late, self._seen, self._is_open = [], 0, None, (None, None), True
        node.create_timer(TICK_S, self._tick)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def reset(self):
        self.sim.pose, self.goals, self.faults, self.stopped_ns = self._start, [], [], 0
        self.has_frames = self.has_localisation = self.answers = True
        self.skew_s = self.path_m = 0.0
        self.spoil = lambda graph: graph

    @property
    def is_idle(self):
        return all(goal.end for goal in self.goals)

    def hang_nav2(self):
        """As after kill -9: DDS still lists the server, but nothing answers."""
        self._server.callback_group.can_execute = lambda entity: False

    def close(self):
        self._is_open = False
        self._thread.join()
        self._server.destroy()
        self.node.destroy_node()

    def _spin(self):
        executor = SingleThreadedExecutor()
        executor.add_node(self.node)
        while self._is_open:
            executor.spin_once(0.1)
        executor.shutdown()

    def _now_ns(self):
        return time.time_ns() + round(self.skew_s * 1e9)

    def _tick(self):
        now_ns, self._ticks = self._now_ns(), self._ticks + 1
        links = [link_to_msg("odom", "base_link", self.sim.pose.matrix(), stamp_to_msg(now_ns))]
        if self.has_localisation:  # dated ahead, as by AMCL
            links.append(link_to_msg("map", "odom", np.eye(4), stamp_to_msg(now_ns + 5 * 10**8)))
        self._tf.publish(TFMessage(transforms=links))
        if self.has_frames and self._ticks % TICKS_A_FRAME == 0:
            self._publish_frame(stamp_to_msg(now_ns))
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)

    def _publish_frame(self, stamp):
        if self._seen[0] != (self.sim, self.sim.pose):
            self._seen = (self.sim, self.sim.pose), perfect_look(self.sim)
        late, self._late = self._late, local_graph_to_msg(self.spoil(self._seen[1]), stamp)
        if late:
            self._graphs.publish(late)
            if self.pictures.get_subscription_count():
                self.pictures.publish(color_to_msg(np.full((48, 64, 3), (200, 0, 0), np.uint8), late.header))
        if self._camera.watched:
            camera, color = self.sim.profile.camera.resized(160, 120), np.zeros((120, 160, 3), np.uint8)
            depth_m = self.sim.scene.depth_m(camera, self.sim.map_from_camera)
            self._camera.publish(Frame(0, "camera", camera, color, depth_m), stamp)

    def _next_tick(self):
        self._sleepers.append(Future())
        return self._sleepers[-1]

    async def _answer(self, request):
        assert request.pose.header.frame_id == "map"
        goal = Goal(pose_from_msg(request.pose.pose), self.faults.pop(0) if self.faults else None, request)
        if self._handle and self._handle.is_cancel_requested:
            goal.fault = "overlap"  # Nav2 aborts a goal that comes while it cancels the last
        self.goals.append(goal)
        due = self._ticks + ANSWER_TICKS
        while self._ticks < due or not self.answers:
            await self._next_tick()
        goal.is_answered, goal.end = True, "rejected" if goal.fault == "reject" else None
        return GoalResponse.REJECT if goal.end else GoalResponse.ACCEPT

    async def _execute(self, handle):
        goal = self._take_up(handle)
        poses = {"abort": None, "stall": []}.get(goal.fault, self._poses_to(goal.pose))
        end = "abort"
        while poses is not None:
            await self._next_tick()
            if self._handle is not handle:  # a newer goal has replaced it
                break
            if handle.is_cancel_requested:
                end = "canceled"
                break
            if goal.fault != "stall":
                if not poses:
                    end = "succeed"
                    break
                self.path_m += math.dist(self.sim.pose.xy_m, poses[0].xy_m)
                self.sim.pose = poses.pop(0)
        self._end(handle, goal, end)
        return NavigateToPose.Result(**NO_PATH if poses is None else {})

    def _take_up(self, handle):
        self._handle = handle
        return next(goal for goal in reversed(self.goals) if goal.request is handle.request)

    def _end(self, handle, goal, end):
        getattr(handle, end)()
        goal.end, self.stopped_ns = end, self._now_ns()
        self._handle = None if self._handle is handle else self._handle

    def _poses_to(self, goal):
        """As with Nav2: drive until the position will do, then turn until the heading will."""
        poses = [self.sim.pose]
        if math.dist(poses[0].xy_m, goal.xy_m) > SHORT_M:
            if (corners_m := self.sim._site.floor_plan.path(poses[0].xy_m, goal.xy_m)) is None:
                return None
            for corner_m in corners_m[1:]:
                while (left_m := math.dist(poses[-1].xy_m, goal.xy_m) - SHORT_M) > 1e-3:
                    if (length_m := math.dist(poses[-1].xy_m, corner_m)) < 1e-6:
                        break
                    course = (corner_m - poses[-1].xy_m) / length_m
                    xy_m = poses[-1].xy_m + course * min(STEP_M, length_m, left_m)
                    poses.append(Pose2D(*xy_m.tolist(), math.atan2(course[1], course[0])))
        while (left_rad := abs(turn := float(turn_rad(poses[-1].yaw_rad, goal.yaw_rad))) - SHORT_RAD) > 1e-6:
            yaw_rad = poses[-1].yaw_rad + math.copysign(min(STEP_RAD, left_rad), turn)
            poses.append(replace(poses[-1], yaw_rad=yaw_rad))
        return poses[1:]
