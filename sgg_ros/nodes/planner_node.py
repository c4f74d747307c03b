"""Search, as the action `sgg/search`."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Literal, TypeAlias

from geometry_msgs.msg import PoseStamped
from pydantic import Field
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

import sgg_ros.action as action
from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.briefing import Briefing
from sgg_ros.nodes.endpoints import every
from sgg_ros.nodes.find_notes import FindNotes
from sgg_ros.nodes.health import CLOCK
from sgg_ros.nodes.inbox import Inbox
from sgg_ros.nodes.lockstep_robot import LockstepRobot
from sgg_ros.nodes.managed_node import ManagedNode
from sgg_ros.nodes.map_feed import MapFeed
from sgg_ros.nodes.nav2_robot import Nav2Robot
from sgg_ros.nodes.nav2_settings import Nav2Settings
from sgg_ros.nodes.parameters import read_parameters
from sgg_ros.nodes.people_watch import PeopleWatch
from sgg_ros.nodes.process import in_background
from sgg_ros.nodes.run_files import Run, claim_first_start, run_file
from sgg_ros.nodes.search_displays import SearchDisplays
from sgg_ros.nodes.search_messages import (
    GoalMessage,
    goal_to_msg,
    polygon_from_msg,
    result_to_msg,
    settings_from_msg,
    target_from_msg,
)
from sgg_ros.nodes.search_photo import Photographer
from sgg_ros.nodes.speed_limit import SpeedLimiter
from sgg_ros.search import Result as SearchResult
from sgg_ros.search import Search, SearchSettings, Step, Target
from sgg_ros.search.exploration import ANYTHING, ending, exploring
from sgg_ros.search.people import People, PeopleSettings
from sgg_ros.search.planners import planner_named
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import Settings

Result: TypeAlias = action.Search.Result

_NOTHING_TO_REJECT = "there is no find to reject: the last search must have ended with one"
_STOP_WITHIN_S = 5.0
# ros2 launch kills a process ten seconds after Ctrl-C.
_HALT_WITHIN_S = 8.0


class Parameters(Settings):
    search: SearchSettings = SearchSettings()
    target: str = Field("", description="What to search for at once; empty to wait for a goal.")
    within: str = Field("", description="Confines that search to a room, or a polygon such as 0,0 4,0 4,3.")
    drive: Literal["builtin", "nav2"] = Field(
        "builtin", description="What moves the robot: sim_node or Nav2."
    )
    base_frame: str = Field("base_link", min_length=1, description="With nav2, Nav2's robot_base_frame.")
    robot: RobotProfile = RobotProfile()
    nav2: Nav2Settings = Nav2Settings()
    people: PeopleSettings = PeopleSettings()
    run: Run = ""


class _Stopped(Exception):
    """Unwinds the search. Its arguments are the outcome and the message."""


@dataclass(eq=False)
class _Goal:
    handle: ServerGoalHandle
    result: Future
    deactivations: int


class PlannerNode:
    """The executor takes goals; one thread searches for them in turn, each until a newer one comes."""

    # Stopping a robot takes messages both ways.
    hears_while_inactive = True

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._parameters = read_parameters(node, Parameters)
        planner_named(self._parameters.search.planner)
        if self._parameters.within and not self._parameters.target:
            raise InputError("within confines the search for target, and there is none; goals have their own")
        first_goal = goal_to_msg(self._parameters.target, self._parameters.within)
        self._goals: SimpleQueue[_Goal] = SimpleQueue()
        self._goal: _Goal
        self._is_halted, self._deactivations = False, 0
        self._rejectable: Search | None = None
        self._inbox = inbox = Inbox(node, self._check, self._tell)
        node.health.watch(lambda: inbox.awaited)
        self._robot = self._robot_on(inbox)
        self._people = People(self._parameters.people)
        self._watch = self._people_watch()
        self._photographer, self._notes = Photographer(inbox), FindNotes(node)
        self._map = MapFeed(inbox, lambda: self._robot.stamped_pose)
        self._briefing = Briefing(inbox)
        self._displays = SearchDisplays(node)
        ActionServer(
            node,
            action.Search,
            topics.SEARCH,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        in_background(self._search_forever)
        if self._parameters.target and not self._has_driven_before():
            # A real goal, so that it can be watched, cancelled and replaced like any other.
            self._client = ActionClient(node, action.Search, topics.SEARCH)
            self._first_goal = every(node, 0.1, lambda: self._send_first_goal(first_goal))

    def halt(self) -> None:
        self._is_halted = True
        self._robot.stop(_HALT_WITHIN_S)
        self._watch.close()

    def deactivate(self) -> None:
        self._deactivations += 1

    def _has_driven_before(self) -> bool:
        """A real robot must not set off again by itself because someone has killed this node."""
        given = self._parameters
        if given.drive != "nav2" or not given.run:
            return False
        try:
            claim_first_start(self._node, given.run)
        except OSError as error:
            cause = (
                "restarted" if isinstance(error, FileExistsError) else f"cannot rule out a restart ({error})"
            )
            self._node.get_logger().warning(f"{cause}: send a goal to search for {given.target} again")
            return True
        return False

    def _robot_on(self, inbox: Inbox) -> LockstepRobot | Nav2Robot:
        given = self._parameters
        if given.drive == "builtin":
            return LockstepRobot(inbox)
        return Nav2Robot(inbox, lambda: not self._cause_to_stop(), given.robot, given.base_frame, given.nav2)

    def _people_watch(self) -> PeopleWatch:
        """A simulated robot hears of people from its search alone, so timing cannot change a result."""
        node, people, body, robot = self._node, self._people, self._parameters.robot, self._robot
        if not isinstance(robot, Nav2Robot):
            return PeopleWatch(node, people, body.radius_m, lambda: robot.stamped_pose, None)

        def locate() -> PoseStamped:
            return PoseStamped() if self._hears_a_simulation() else robot.look_out_for(people)

        limiter = SpeedLimiter(node, body.speed_m_s, run_file(node, "", topics.SPEED_LIMIT))
        return PeopleWatch(node, people, body.radius_m, locate, limiter, robot.is_idle)

    def _send_first_goal(self, goal: GoalMessage) -> None:
        if self._client.server_is_ready():
            self._first_goal.cancel()
            self._client.send_goal_async(goal)

    async def _execute(self, handle: ServerGoalHandle) -> Result:
        try:
            self._vet(handle.request)
        except InputError as error:
            result = Result(outcome=Result.FAILED, message=str(error))
        else:
            goal = _Goal(handle, Future(), self._deactivations)
            self._goals.put(goal)
            result = await goal.result
        self._node.get_logger().info(result.message)
        ends: dict[str, Callable[[], None]] = {
            Result.FOUND: handle.succeed,
            Result.EXPLORED: handle.succeed,
            Result.CANCELED: handle.canceled,
        }
        ends.get(result.outcome, handle.abort)()
        return result

    def _vet(self, goal: GoalMessage) -> None:
        """A slip of the keyboard should not end the search that is under way."""
        if self._node.is_paused:
            raise InputError(self._node.refusal)
        settings_from_msg(goal, self._parameters.search)
        polygon_m = polygon_from_msg(goal)
        if goal.explore:
            if goal.target or goal.like or goal.room or polygon_m or goal.reject:
                raise InputError("a goal to explore takes no target, photos, room, polygon or reject")
            return
        if goal.reject and not self._rejectable:
            raise InputError(_NOTHING_TO_REJECT)
        # Decoding photos here would keep the executor from stopping the robot.
        if (goal.reject and not goal.target) or goal.like or goal.enrolled:
            return
        labels, graph, occupancy = self._briefing.labels.value, self._robot.latest_graph, self._map.last
        if labels and occupancy and graph and graph.layer("room"):
            target_from_msg(goal, labels, graph, occupancy)

    def _check(self) -> None:
        if cause := self._cause_to_stop():
            raise cause

    def _cause_to_stop(self) -> _Stopped | None:
        if self._goal.handle.is_cancel_requested:
            return _Stopped(Result.CANCELED, "the search was cancelled")
        if not self._goals.empty():
            return _Stopped(Result.REPLACED, "a newer goal replaced the search")
        if self._goal.deactivations != self._deactivations:
            return _Stopped(Result.FAILED, "planner_node was deactivated")
        if self._is_halted:
            return _Stopped(Result.FAILED, "planner_node is shutting down")
        if self._parameters.drive == "nav2" and self._hears_a_simulation():
            return _Stopped(
                Result.FAILED, "a simulation or recording shares these names: give it a namespace"
            )
        return None

    def _hears_a_simulation(self) -> bool:
        """Its goals and views would reach the real robot too, since `sgg/` is the same in every mode."""
        node = self._node
        maps = {node.resolve_topic_name(prefix + topics.MAP) for prefix in (topics.SIM, topics.RECORDING)}
        theirs = maps - {node.resolve_topic_name(topics.MAP)}
        return any(node.count_subscribers(name) or node.count_publishers(name) for name in theirs)

    def _search_forever(self) -> None:
        while True:
            self._goal = self._goals.get()
            try:
                result = self._search(self._goal.handle.request)
            except _Stopped as stop:
                result = Result(outcome=stop.args[0], message=stop.args[1])
            except InputError as error:
                result = Result(outcome=Result.FAILED, message=str(error))
            except Exception:
                result = Result(outcome=Result.FAILED, message=traceback.format_exc())
            self._robot.stop(_STOP_WITHIN_S)
            result.pose = self._robot.stamped_pose
            self._briefing.end()
            self._displays.end(result)
            # As a task, because that wakes the executor, which then resumes `_execute`.
            self._node.executor.create_task(self._goal.result.set_result, result)

    def _search(self, goal: GoalMessage) -> Result:
        if self._parameters.drive == "nav2":  # its first tick would count as time spent searching
            self._inbox.wait(CLOCK, self._node.health.has_time)
        profile, labels, occupancy = self._robot.connect(), self._briefing.labels.wait(), self._map.latest()
        if goal.explore:
            return self._explore(settings_from_msg(goal, self._parameters.search), profile)
        asked = (
            None
            if goal.reject and not goal.target
            else target_from_msg(goal, labels, self._robot.graph, occupancy)
        )
        if asked and not goal.reject:
            settings = settings_from_msg(goal, self._parameters.search)
            search = self._new_search(self._briefing.begin(asked), profile, settings)
            self._announce(search, profile)
            return self._conclude(search, search.run(self._robot, self._report))
        if (last := self._rejectable) is None:
            raise InputError(_NOTHING_TO_REJECT)
        last.reject(asked.prompts if asked else [])
        self._notes.update(last)
        self._rejectable = None
        self._briefing.begin(last.target)
        self._announce(last, profile)
        return self._conclude(last, last.go_on())

    def _explore(self, settings: SearchSettings, profile: RobotProfile) -> Result:
        search = self._new_search(ANYTHING, profile, exploring(settings))
        self._node.get_logger().info("exploring")
        self._displays.begin(search, profile.radius_m)
        result = search.run(self._robot, self._report)
        message = result_to_msg(result, self._robot.stamped_pose.header)
        (message.outcome, message.message), message.things = ending(result), []
        message.planner = settings.planner
        return message

    def _new_search(self, target: Target, profile: RobotProfile, settings: SearchSettings) -> Search:
        self._rejectable, maps = None, self._map
        return Search(
            target, maps.latest(), profile, settings, self._robot.slack_m, self._people, maps.mapper
        )

    def _announce(self, search: Search, profile: RobotProfile) -> None:
        self._node.get_logger().info(f"searching for {search.target.title}")
        self._displays.begin(search, profile.radius_m)

    def _conclude(self, search: Search, result: SearchResult) -> Result:
        self._rejectable = search if search.latest_find else None
        self._notes.update(search)
        message = result_to_msg(result, self._robot.stamped_pose.header)
        message.planner = search.settings.planner
        if result.outcome == "found" and search.latest_find:
            self._robot.face(search.latest_find.position_m)
            since_ns = nanoseconds(self._robot.stamped_pose.header.stamp)
            message.photo = self._photographer.take(since_ns, self._robot.camera)
        return message

    def _tell(self, waiting_for: str) -> None:
        if self._parameters.drive == "nav2":
            explained = self._node.health.explained(waiting_for)
            self._goal.handle.publish_feedback(action.Search.Feedback(waiting_for=explained))

    def _report(self, step: Step) -> None:
        pose = self._robot.stamped_pose
        self._goal.handle.publish_feedback(
            action.Search.Feedback(
                elapsed_s=float(step.elapsed_s), pose=pose, absent=float(step.absent), reason=step.reason
            )
        )
        self._displays.step(step, pose.header.frame_id)
