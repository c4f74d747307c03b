"""A real robot's nodes, with the real detector, through search after search while all goes wrong.

SGG_ROS_ENDURANCE_S sets the duration and SGG_ROS_ENDURANCE_SEED the faults. It prints its figures.
"""

import json
import math
import os
import random
from collections import Counter
from contextlib import closing
from time import monotonic, process_time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid, Path
from nodes.faulty_link import FaultyLink
from nodes.kept_node import KeptNode
from nodes.spoiling import BAD_CALLS, BAD_GOALS
from rclpy.action import ActionClient
from sensor_msgs.msg import CameraInfo, Image
from sgg_ros.action import Search
from sgg_ros.msg import Examples, Labels, Like, LocalSceneGraph, SceneGraph, View
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from sgg_ros.nodes import topics
from sgg_ros.nodes.conversions.geometry import vector_from_msg
from sgg_ros.sensing.messages import nanoseconds
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import World, load_world

pytest.importorskip("nav2_msgs")
from nodes.paced_robot import PacedRobot

DURATION_S = float(os.environ.get("SGG_ROS_ENDURANCE_S", "300"))
SEED = int(os.environ.get("SGG_ROS_ENDURANCE_SEED", "0"))
LEAST_SEARCHES = 6  # A slow computer takes longer, and does no less.
PRESENT = "banana", "bottle", "bowl", "cup", "microwave", "refrigerator"
ABSENT = "laptop", "teddy bear", "umbrella"
# Each node is spared for half of the run. Meanwhile others die around it.
STRETCHES = {"sgg_node": (0, 0.5), "fusion_node": (0.25, 0.75), "planner_node": (0.5, 1)}
# Mean times from one to the next.
KILL_S, CUT_S, BAD_REQUEST_S = 60.0, 60.0, 15.0
STALE_FRAMES_S, STALE_TF_S = 3.0, 2.0
# Only what hangs takes this long.
STOP_WITHIN_S, ANSWER_WITHIN_S, END_WITHIN_S = 30.0, 30.0, 900.0

CAMERA = {topics.COLOR: Image, topics.DEPTH: Image, topics.CAMERA_INFO: CameraInfo}
ROBOT = {topics.TF: TFMessage, topics.TF_STATIC: TFMessage, topics.MAP: OccupancyGrid}
INPUTS = {
    "sgg_node": CAMERA | {topics.LIKE: Like},
    "fusion_node": ROBOT | {topics.LOCAL_GRAPH: LocalSceneGraph},
    "planner_node": ROBOT
    | {topics.VIEWS: View, topics.GRAPH: SceneGraph, topics.LABELS: Labels, topics.EXAMPLES: Examples},
}


def kitchen():
    home = load_world(None).model_dump(exclude_unset=True)
    things = [
        thing for thing in home["things"] if thing["position_m"][0] > 6 and thing["position_m"][1] < 4.2
    ]
    only = {"rooms": home["rooms"][1:2], "doors": [], "things": things, "start": {"position_m": [7, 3]}}
    return Simulator(World(**home | only), RobotProfile())


class Ordeal:
    """Each of its generators is one thread of the story. It yields whenever it waits."""

    def __init__(self, system, robot):
        self._system, self._robot, self._start_s = system, robot, monotonic()
        self.faults, self.outcomes, self.counts = [], Counter(), Counter({"wrong finds": 0})
        self.nodes = {name: KeptNode(system, name, each, self._fault) for name, each in STRETCHES.items()}
        self._planner = self.nodes["planner_node"]
        self._links = {
            name: FaultyLink(
                system.node,
                kind,
                f"robot/{name}" if name in CAMERA | ROBOT else name,
                name,
                SEED,
                name not in (*CAMERA, topics.TF),
            )
            for name, kind in {name: kind for each in INPUTS.values() for name, kind in each.items()}.items()
        }
        self._client = ActionClient(system.node, Search, topics.SEARCH)
        self._is_wanted, self._viewed_ns, self._located_s = False, 0, monotonic()
        self._listen()
        self._launch()

    @property
    def progress(self):
        return min((monotonic() - self._start_s) / DURATION_S, self.answered / LEAST_SEARCHES, 1)

    @property
    def answered(self):
        return sum(count for outcome, count in self.outcomes.items() if outcome.endswith("found"))

    def run(self):
        searches, others = self._search(), (self._kill(), self._cut(), self._pester(), self._watch_wheels())
        for _ in searches:
            for story in others:
                next(story)
            for link in self._links.values():
                link.tend()
            for node in self.nodes.values():
                node.tend(self.progress)
            self._system.spin()
        self._client.destroy()

    def figures(self):
        duration_s = monotonic() - self._start_s
        return {
            "duration_s": round(duration_s),
            "seed": SEED,
            "cores": round((process_time() + sum(n.cpu_s for n in self.nodes.values())) / duration_s, 2),
            "frames": self._robot.frames,
            "kills": {name: node.kills for name, node in self.nodes.items()},
            "messages": sum((link.counts for link in self._links.values()), Counter()),
            "searches": self.outcomes,
            **self.counts,
            "memory_mb": {name: node.memory_mb() for name, node in self.nodes.items()},
            "faults": len(self.faults),
        }

    def _listen(self):
        def stop_waiting(_):
            self._robot.awaits_perception = False

        def on_view(view):
            self._viewed_ns = max(self._viewed_ns, nanoseconds(view.header.stamp))

        def on_tf(_):
            self._located_s = monotonic()

        def on_report(report):
            for status in report.status:
                if node := self.nodes.get(status.name.removeprefix(f"{self._system.namespace}/")):
                    node.hear(status.values[0].value)

        node, links = self._system.node, self._links
        for name in CAMERA:
            links[name].lost = stop_waiting
        links[topics.VIEWS].passed, links[topics.TF].passed = on_view, on_tf
        node.create_subscription(LocalSceneGraph, topics.LOCAL_GRAPH, stop_waiting, 1, raw=True)
        node.create_subscription(DiagnosticArray, "/diagnostics", on_report, 10)
        for kind, name in (MarkerArray, topics.MARKERS), (OccupancyGrid, "sgg/belief"), (Path, "sgg/plan"):
            node.create_subscription(kind, name, lambda _: None, 1, raw=True)  # as RViz

    def _launch(self):
        arguments = "color_topic", "depth_topic", "camera_info_topic"
        camera = {name: f"faulty/{topic}" for name, topic in zip(arguments, CAMERA, strict=True)}
        own = {
            "sgg_node": [],
            "fusion_node": [f"graph_folder:={self._system.folder / 'graphs'}"],
            "planner_node": [
                f"nav2.stale_frames_s:={STALE_FRAMES_S}",
                f"nav2.stale_tf_s:={STALE_TF_S}",
                f"nav2.patience_s:={END_WITHIN_S}",
            ],
        }
        for name, inputs in INPUTS.items():
            rules = [f"{topic}:=faulty/{topic}" for topic in inputs if topic not in CAMERA]
            rules += ["/clock:=robot/clock", f"{topics.NAVIGATE}:=robot/{topics.NAVIGATE}"]
            words = [word for rule in rules for word in ("-r", rule)]
            words += [word for value in ("use_sim_time:=true", *own[name]) for word in ("-p", value)]
            self._system.launch([name], ros_args=words, sim="none", **camera)

    def _say(self, text):
        print(f"{monotonic() - self._start_s:6.0f} s  {text}", flush=True)

    def _fault(self, text):
        self.faults.append(text)
        self._say(f"FAULT: {text}")

    def _search(self):
        chance = random.Random(f"{SEED} searches")
        while self.progress < 1 and monotonic() < self._start_s + DURATION_S + 2 * END_WITHIN_S:
            target = chance.choice(ABSENT if chance.random() < 0.25 else PRESENT)
            cancel_s = chance.uniform(1, 10) if chance.random() < 0.1 else math.inf
            yield from until(lambda: self._planner.is_active and self._robot.is_idle, END_WITHIN_S)
            self._is_wanted, kills = True, self._planner.kills
            result = yield from self._send(target, cancel_s, lambda kills=kills: self._planner.kills > kills)
            self._is_wanted = False
            if result:
                self._judge(target, result)
            elif self._planner.kills > kills:
                self.counts["searches killed"] += 1
            else:
                self._fault(
                    f"the search for {target} never ended: {self._system.log('planner_node')[-2000:]}"
                )
            if result and self.outcomes.total() % 10 == 0:
                self._say(json.dumps(self.figures()))

    def _send(self, target, cancel_s, is_killed):
        for _ in range(3):  # DDS may hand a goal to a server that has died
            sent = self._client.send_goal_async(Search.Goal(target=target))
            if (yield from until(lambda sent=sent: sent.done() or is_killed(), ANSWER_WITHIN_S)):
                break
        if not sent.done():
            return None
        ended, cancel_ns = sent.result().get_result_async(), self._robot.now_ns + cancel_s * 1e9
        yield from until(lambda: ended.done() or is_killed() or self._robot.now_ns > cancel_ns, END_WITHIN_S)
        if self._robot.now_ns > cancel_ns and not (ended.done() or is_killed()):
            sent.result().cancel_goal_async()
            self._is_wanted = False
            yield from until(lambda: ended.done() or is_killed(), STOP_WITHIN_S)
        return ended.result().result if ended.done() else None

    def _judge(self, target, result):
        self._say(f"{target}: {result.message}")
        self.outcomes[f"{'present' if target in PRESENT else 'absent'}, {result.outcome}"] += 1
        found_m = vector_from_msg(result.position.point)
        errors_m = [math.dist(found_m, t.position) for t in self._robot.sim.truth if t.label == target]
        if result.outcome == "found" and min(errors_m, default=math.inf) > 0.5:
            self.counts["wrong finds"] += 1
            self._fault(f"a wrong find, {errors_m} m from the true ones: {result.message}")
        elif result.outcome in ("failed", "timeout"):
            self._fault(f"the search for {target} ended so: {result.message}")

    def _kill(self):
        chance = random.Random(f"{SEED} kills")
        while True:
            yield from until(lambda: False, chance.expovariate(1 / KILL_S))
            running = [self.nodes[name] for name in sorted(self._system.processes)]
            if exposed := [node for node in running if not node.is_spared(self.progress)]:
                (node := chance.choice(exposed)).kill()
                self._say(f"killed {node.name}")

    def _cut(self):
        chance = random.Random(f"{SEED} cuts")
        while True:
            yield from until(lambda: False, chance.expovariate(1 / CUT_S))
            name = chance.choice(
                [*CAMERA, topics.TF, topics.TF, topics.LOCAL_GRAPH, topics.VIEWS, topics.GRAPH]
            )
            self._say(f"cutting {name}")
            self._links[name].is_cut = True
            self.counts["cuts"] += 1
            yield from until(lambda: False, chance.uniform(2, 12))
            self._links[name].is_cut = False

    def _pester(self):
        def check(answer, what):
            is_refused = not answer.success if hasattr(answer, "success") else answer.outcome in refusals
            self.counts["bad requests answered"] += 1
            if not is_refused or "Traceback" in answer.message:
                self._fault(f"{str(what)[:300]} was answered with {answer.message}")

        def follow(sent, goal):
            sent.result().get_result_async().add_done_callback(lambda end: check(end.result().result, goal))

        chance, refusals = random.Random(f"{SEED} requests"), ("failed", "replaced")
        clients = {name: self._system.node.create_client(kind, name) for kind, name, _ in BAD_CALLS}
        while True:
            yield from until(lambda: False, chance.expovariate(1 / BAD_REQUEST_S))
            if chance.random() < 0.5:
                goal = chance.choice(BAD_GOALS)
                self._client.send_goal_async(goal).add_done_callback(lambda sent, g=goal: follow(sent, g))
            else:
                kind, name, fields = chance.choice(BAD_CALLS)
                answer = clients[name].call_async(kind.Request(**fields))
                answer.add_done_callback(lambda done, f=fields: check(done.result(), f))

    def _watch_wheels(self):
        """A robot that should stop is held, so that only a cancel, however late, can end its goal."""
        robot, excused = self._robot, None
        while True:
            goal = robot.goals[-1] if robot.goals and not robot.goals[-1].end else None
            robot.is_held = not (goal or all(node.is_active for node in self.nodes.values()))
            robot.awaits_perception &= self.nodes["sgg_node"].is_active
            if goal and goal is not excused and (cause := self._cause_to_stop()):
                robot.is_held = True

                def is_over(goal=goal):
                    return goal.end or not self._cause_to_stop()

                yield from until(lambda: self._planner.is_active or is_over(), END_WITHIN_S)
                kills = self._planner.kills
                if not (
                    yield from until(lambda k=kills: is_over() or self._planner.kills > k, STOP_WITHIN_S)
                ):
                    excused = goal
                    self._fault(f"the robot was not stopped, with {cause}")
                self.counts[f"stops with {cause}"] += goal.end == "canceled"
            yield

    def _cause_to_stop(self):
        if not (self._is_wanted and self._planner.is_active):
            return "no search"
        if monotonic() > self._located_s + STALE_TF_S:
            return "stale tf"
        return "stale frames" if self._robot.now_ns >= self._viewed_ns + STALE_FRAMES_S * 1e9 else None


def until(condition, within_s):
    end_s = monotonic() + within_s
    while not (value := condition()) and monotonic() < end_s:
        yield
    return value


@pytest.mark.long
def test_the_nodes_outlast_kills_and_dropped_delayed_and_malformed_messages(system, capsys):
    robot = PacedRobot(f"{system.namespace}/robot", kitchen())
    with closing(robot), capsys.disabled():
        ordeal = Ordeal(system, robot)
        ordeal.run()
        figures, outcomes = ordeal.figures(), ordeal.outcomes
        print(json.dumps(figures, indent=2))
    assert ordeal.faults == []
    assert "overlap" not in [goal.fault for goal in robot.goals]
    assert ordeal.answered >= LEAST_SEARCHES
    assert outcomes["present, found"] > 4 * outcomes["present, not_found"]
    for name, (_, _, warm_mb, *later_mb) in figures["memory_mb"].items():
        assert max(later_mb) < 1.05 * warm_mb, name
