"""One simulated search, scored against the truth (docs/search.md)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sgg_ros.config import Config
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.search import Result, Search, Step
from sgg_ros.sensing.poses import gap_to_box_m
from sgg_ros.simulation.robot import SimulatedRobot
from sgg_ros.simulation.simulator import Simulator, TrueObject

LIMIT_S_PER_M2 = 2.0
TOLERANCE_M = 0.5


@dataclass(frozen=True, eq=False)
class Episode:
    """`cost_s` is the time taken or, if the answer is wrong or late, the whole limit."""

    result: Result
    correct: bool
    cost_s: float
    limit_s: float
    search: Search
    robot: SimulatedRobot

    @property
    def graph(self) -> SceneGraph:
        return self.robot.graph


def run_episode(
    target: str,
    simulator: Simulator,
    look: Callable[[], LocalGraph],
    config: Config,
    on_step: Callable[[Step], None] = lambda step: None,
    memory: SceneGraph | None = None,
) -> Episode:
    settings = config.search
    if "time_limit_s" not in settings.model_fields_set:
        settings = settings.model_copy(
            update={"time_limit_s": LIMIT_S_PER_M2 * simulator.world.floor_area_m2}
        )
    fusion = Fusion(config.fusion)
    if memory:
        fusion.restore(memory)
    robot = SimulatedRobot(simulator, look, fusion)
    search = Search(target, simulator.map, simulator.profile, settings)
    result = search.run(robot, on_step)
    correct = is_correct(result, [t for t in simulator.truth if common_name(t.label) == common_name(target)])
    return Episode(
        result,
        correct,
        result.elapsed_s if correct else settings.time_limit_s,
        settings.time_limit_s,
        search,
        robot,
    )


def is_correct(result: Result, instances: Sequence[TrueObject]) -> bool:
    if result.position is None:
        return result.outcome == "not_found" and not instances
    return any(gap_to_box_m(result.position, t.position, t.size) <= TOLERANCE_M for t in instances)
