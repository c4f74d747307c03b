"""Search, as the action `sgg/search`."""

from typing import Literal

from geometry_msgs.msg import PoseStamped
from pydantic import Field

from sgg_ros.errors import InputError
from sgg_ros.navigation.settings import Nav2Settings
from sgg_ros.nodes.conversions.search import GoalMessage, ResultMessage, goal_to_msg
from sgg_ros.nodes.diagnostics.health import CLOCK
from sgg_ros.nodes.robots.lockstep_robot import LockstepRobot
from sgg_ros.nodes.robots.nav2_robot import Nav2Robot
from sgg_ros.nodes.robots.people_monitor import PeopleMonitor
from sgg_ros.nodes.robots.speed_governor import SpeedGovernor
from sgg_ros.nodes.runtime.managed_node import ManagedNode
from sgg_ros.nodes.runtime.parameters import read_parameters
from sgg_ros.nodes.runtime.run_files import Run, claim_first_start
from sgg_ros.nodes.runtime.simulation_guard import SHARED_NAMES, SimulationGuard
from sgg_ros.nodes.runtime.waiting import Waiter
from sgg_ros.nodes.search_action.goal_server import GoalServer, SearchStopped
from sgg_ros.nodes.search_action.search_runner import SearchRunner
from sgg_ros.search import SearchSettings
from sgg_ros.search.environment.people import People, PeopleSettings
from sgg_ros.search.registry import planner_named
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.settings import Settings

_HALT_WITHIN_S = 8.0  # ros2 launch kills a process ten seconds after Ctrl-C


class PlannerParameters(Settings):
    """The parameters of planner_node."""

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
    """Joins a robot, the watch for people and the runner of searches to the action's server."""

    hears_while_inactive = True  # stopping a robot takes messages both ways

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._parameters = given = read_parameters(node, PlannerParameters)
        planner_named(given.search.planner)
        if given.within and not given.target:
            raise InputError("within confines the search for target, and there is none; goals have their own")
        first_goal = goal_to_msg(given.target, given.within)
        self._guard, self._people, self._is_searching = SimulationGuard(node), People(given.people), False
        self._waiter = waiter = Waiter(node, self._check, self._report_wait)
        node.health.watch(lambda: waiter.awaited)
        self._governor: SpeedGovernor | None = None
        self._robot: LockstepRobot | Nav2Robot
        if given.drive == "nav2":
            self._robot = Nav2Robot(waiter, self._may_drive, given.robot, given.base_frame, given.nav2)
            speed_m_s, is_idle = given.robot.speed_m_s, self._robot.navigator.is_idle
            self._governor = SpeedGovernor(node, speed_m_s, is_idle, lambda: self._is_searching)
        else:
            self._robot = LockstepRobot(waiter)
        PeopleMonitor(node, self._people, given.robot.radius_m, self._locate, self._governor)
        self._runner = SearchRunner(waiter, self._robot, self._people, given.search, self._give_feedback)
        self._goals = GoalServer(node, self._runner.vet, self._search, self._runner.finish)
        self._goals.start()
        if given.target and not self._has_driven_before():
            self._goals.send_to_self(first_goal)

    def halt(self) -> None:
        self._goals.is_halted = True
        self._robot.stop(_HALT_WITHIN_S)
        if self._governor:
            self._governor.close()

    def deactivate(self) -> None:
        self._goals.deactivations += 1

    def _has_driven_before(self) -> bool:
        """Whether this is a restart, after which a real robot must not set off again by itself."""
        given = self._parameters
        if given.drive != "nav2" or not given.run:
            return False
        try:
            claim_first_start(self._node, given.run)
        except OSError as error:
            is_restart = isinstance(error, FileExistsError)
            cause = "restarted" if is_restart else f"cannot rule out a restart ({error})"
            self._node.get_logger().warning(f"{cause}: send a goal to search for {given.target} again")
            return True
        return False

    def _locate(self) -> PoseStamped:
        if isinstance(self._robot, LockstepRobot):
            # Only its search tells a simulated robot of people, so timing cannot change a result.
            return self._robot.stamped_pose
        return PoseStamped() if self._guard.is_raised else self._robot.look_out_for(self._people)

    def _search(self, goal: GoalMessage) -> ResultMessage:
        if self._parameters.drive == "nav2":  # its first tick would count as time spent searching
            self._waiter.wait(CLOCK, self._node.health.has_time)
        self._is_searching = True
        try:
            return self._runner.run(goal)
        finally:
            self._is_searching = False

    def _may_drive(self) -> bool:
        return not self._cause_to_stop()

    def _check(self) -> None:
        if cause := self._cause_to_stop():
            raise cause

    def _cause_to_stop(self) -> SearchStopped | None:
        cause = self._goals.cause_to_stop()
        # A simulation's goals and views reach this node too.
        if not cause and self._parameters.drive == "nav2" and self._guard.is_raised:
            return SearchStopped(ResultMessage.FAILED, SHARED_NAMES)
        return cause

    def _report_wait(self, waiting_for: str) -> None:
        if self._parameters.drive == "nav2":
            self._give_feedback(waiting_for=self._node.health.explained(waiting_for))

    def _give_feedback(self, **fields: object) -> None:
        self._goals.give_feedback(**fields)
