"""From a goal to its result: a new search, the last one resumed after a rejection, or an exploration."""

from collections.abc import Callable

from sgg_ros.errors import InputError
from sgg_ros.nodes.conversions.search import (
    GoalMessage,
    ResultMessage,
    polygon_from_msg,
    result_to_msg,
    settings_from_msg,
    target_from_msg,
)
from sgg_ros.nodes.robots.lockstep_robot import LockstepRobot
from sgg_ros.nodes.robots.nav2_robot import Nav2Robot
from sgg_ros.nodes.runtime.waiting import Waiter
from sgg_ros.nodes.rviz.search_displays import SearchDisplays
from sgg_ros.nodes.search_action.find_photo import FindPhoto
from sgg_ros.nodes.search_action.find_recorder import FindRecorder
from sgg_ros.nodes.search_action.map_client import MapClient
from sgg_ros.nodes.search_action.perception_client import PerceptionClient
from sgg_ros.search import Result, Search, SearchSettings, Step, Target
from sgg_ros.search.environment.people import People
from sgg_ros.search.exploration import ANYTHING, ending, exploring
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.robot_profile import RobotProfile

_NOTHING_TO_REJECT = "there is no find to reject: the last search must have ended with one"
_STOP_WITHIN_S = 5.0


class Searches:
    """`give_feedback` takes the fields of the action's feedback."""

    def __init__(
        self,
        inbox: Waiter,
        robot: LockstepRobot | Nav2Robot,
        people: People,
        settings: SearchSettings,
        give_feedback: Callable[..., None],
    ) -> None:
        self._node, self._robot, self._people = inbox.node, robot, people
        self._settings, self._give_feedback = settings, give_feedback
        self._rejectable: Search | None = None
        self._under_way: Search | None = None
        self._photographer = FindPhoto(inbox)
        self._notes = FindRecorder(inbox.node, isinstance(robot, LockstepRobot))
        self._map = MapClient(inbox, lambda: robot.stamped_pose)
        self._briefing = PerceptionClient(inbox)
        self._displays = SearchDisplays(inbox.node)

    def vet(self, goal: GoalMessage) -> None:
        """A slip of the keyboard should not end the search that is under way."""
        settings_from_msg(goal, self._settings)
        polygon_m = polygon_from_msg(goal)
        if goal.explore:
            if goal.target or goal.like or goal.room or polygon_m or goal.reject:
                raise InputError("a goal to explore takes no target, photos, room, polygon or reject")
            return
        if goal.reject and not self._rejectable:
            raise InputError(_NOTHING_TO_REJECT)
        if goal.reject and not goal.target:
            return
        labels, graph, occupancy = self._briefing.labels.value, self._robot.latest_graph, self._map.last
        if labels and occupancy and graph and graph.layer("room"):
            target_from_msg(goal, labels, graph, occupancy)

    def run(self, goal: GoalMessage) -> ResultMessage:
        profile, labels, occupancy = self._robot.connect(), self._briefing.labels.wait(), self._map.latest()
        settings = settings_from_msg(goal, self._settings)
        if goal.explore:
            return self._explore(settings, profile)
        if goal.reject and not goal.target:
            return self._resume([], profile)
        target = target_from_msg(goal, labels, self._robot.graph, occupancy)
        if goal.reject:
            return self._resume(target.prompts, profile)
        search = self._new_search(self._briefing.begin(target), profile, settings)
        self._announce(search, profile)
        return self._conclude(search, search.run(self._robot, self._report))

    def finish(self, result: ResultMessage) -> None:
        self._robot.stop(_STOP_WITHIN_S)
        result.pose = self._robot.stamped_pose
        if (search := self._under_way) and search.has_begun:
            so_far = result_to_msg(search.broken_off(result.message), result.pose.header)
            result.elapsed_s, result.path_m = so_far.elapsed_s, so_far.path_m
            result.failed_drives, result.planner = so_far.failed_drives, search.settings.planner
            result.things = [] if search.target is ANYTHING else so_far.things
        self._under_way = None
        self._briefing.end()
        self._displays.end(result)

    def _resume(self, rejected: list[str], profile: RobotProfile) -> ResultMessage:
        if (last := self._rejectable) is None:
            raise InputError(_NOTHING_TO_REJECT)
        last.reject(rejected)
        self._notes.update(last)
        self._rejectable = None
        self._briefing.begin(last.target)
        self._announce(last, profile)
        return self._conclude(last, last.go_on())

    def _explore(self, settings: SearchSettings, profile: RobotProfile) -> ResultMessage:
        search = self._new_search(ANYTHING, profile, exploring(settings))
        self._node.get_logger().info("exploring")
        self._displays.begin(search, profile.radius_m)
        self._under_way = search
        result = search.run(self._robot, self._report)
        self._under_way = None
        message = result_to_msg(result, self._robot.stamped_pose.header)
        (message.outcome, message.message), message.things = ending(result), []
        message.planner = settings.planner
        return message

    def _new_search(self, target: Target, profile: RobotProfile, settings: SearchSettings) -> Search:
        self._rejectable, maps, robot = None, self._map, self._robot
        return Search(
            target,
            maps.latest(),
            profile,
            settings,
            robot.slack_m,
            self._people,
            maps.mapper,
            robot.max_drive_m,
        )

    def _announce(self, search: Search, profile: RobotProfile) -> None:
        self._node.get_logger().info(f"searching for {search.target.title}")
        self._under_way = search
        self._displays.begin(search, profile.radius_m)

    def _conclude(self, search: Search, result: Result) -> ResultMessage:
        self._rejectable = search if search.latest_find else None
        self._notes.update(search)
        message = result_to_msg(result, self._robot.stamped_pose.header)
        message.planner = search.settings.planner
        if result.outcome == "found" and search.latest_find:
            self._robot.face(search.latest_find.position_m)
            since_ns = nanoseconds(self._robot.stamped_pose.header.stamp)
            message.photo = self._photographer.take(since_ns, self._robot.camera)
        self._under_way = None
        return message

    def _report(self, step: Step) -> None:
        pose = self._robot.stamped_pose
        self._give_feedback(
            elapsed_s=float(step.elapsed_s),
            pose=pose,
            absent=float(step.absent),
            reason=step.reason,
            failed_drives=step.failed_drives,
            failure=step.failure,
        )
        if step.failure:
            self._node.get_logger().warning(step.failure)
        self._displays.step(step, pose.header.frame_id)
