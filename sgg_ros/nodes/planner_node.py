"""Search, as the action `sgg/search`."""

from typing import Literal

from geometry_msgs.msg import PoseStamped
from pydantic import Field

from sgg_ros.errors import InputError
from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.search import GoalMessage, ResultMessage, goal_to_msg
from sgg_ros.nodes.diagnostics.health import CLOCK
from sgg_ros.nodes.robots.lockstep_robot import LockstepRobot
from sgg_ros.nodes.robots.nav2_robot import Nav2Robot
from sgg_ros.nodes.robots.nav2_settings import Nav2Settings
from sgg_ros.nodes.robots.people_monitor import PeopleWatch
from sgg_ros.nodes.robots.speed_governor import SpeedGovernor
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.parameters import read_parameters
from sgg_ros.nodes.runtime.run_files import Run, claim_first_start
from sgg_ros.nodes.runtime.simulation_guard import SHARED_NAMES, SimulationGuard
from sgg_ros.nodes.runtime.waiting import Inbox
from sgg_ros.nodes.search_action.goal_server import GoalServer, Stopped
from sgg_ros.nodes.search_action.search_runner import SearchRunner
from sgg_ros.search import SearchSettings
from sgg_ros.search.environment.people import People, PeopleSettings
from sgg_ros.search.registry import planner_named
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import Settings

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


class PlannerNode:
    # Stopping a robot takes messages both ways.
    hears_while_inactive = True

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._parameters = given = read_parameters(node, Parameters)
        planner_named(given.search.planner)
        if given.within and not given.target:
            raise InputError("within confines the search for target, and there is none; goals have their own")
        first_goal = goal_to_msg(given.target, given.within)
        self._guard, self._is_searching = (
            SimulationGuard(node, is_real=not topics.mode_of(node.resolve_topic_name)),
            False,
        )
        self._goals = goals = GoalServer(node)
        self._inbox = inbox = Inbox(node, self._check, self._tell)
        node.health.watch(lambda: inbox.awaited)
        self._robot = self._robot_on(inbox)
        self._people = People(given.people)
        self._watch = self._people_watch()
        self._searches = SearchRunner(inbox, self._robot, self._people, given.search, goals.give_feedback)
        goals.open(self._searches.vet, self._search, self._searches.finish)
        if given.target and not self._has_driven_before():
            goals.send_to_self(first_goal)

    def halt(self) -> None:
        self._goals.is_halted = True
        self._robot.stop(_HALT_WITHIN_S)
        self._watch.close()

    def deactivate(self) -> None:
        self._goals.deactivations += 1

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
            return PoseStamped() if self._guard.is_raised else robot.look_out_for(people)

        governor = SpeedGovernor(node, body.speed_m_s, robot.is_idle, lambda: self._is_searching)
        return PeopleWatch(node, people, body.radius_m, locate, governor)

    def _search(self, goal: GoalMessage) -> ResultMessage:
        if self._parameters.drive == "nav2":  # its first tick would count as time spent searching
            self._inbox.wait(CLOCK, self._node.health.has_time)
        self._is_searching = True
        try:
            return self._searches.run(goal)
        finally:
            self._is_searching = False

    def _check(self) -> None:
        if cause := self._cause_to_stop():
            raise cause

    def _cause_to_stop(self) -> Stopped | None:
        cause = self._goals.cause_to_stop()
        if not cause and self._parameters.drive == "nav2" and self._guard.is_raised:
            return Stopped(ResultMessage.FAILED, SHARED_NAMES)  # its goals and views reach this node too
        return cause

    def _tell(self, waiting_for: str) -> None:
        if self._parameters.drive == "nav2":
            self._goals.give_feedback(waiting_for=self._node.health.explained(waiting_for))
