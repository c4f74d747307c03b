"""One simulated search, scored against the truth (docs/search.md)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sgg_ros.config import Config
from sgg_ros.evaluation.true_graph import true_graph
from sgg_ros.fusion import Fusion
from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.graph.vocabulary import common_name
from sgg_ros.search import Mapper, Result, Search, Step, Target
from sgg_ros.sensing.poses import gap_to_box_m
from sgg_ros.simulation.robot import SimulatedRobot, Vehicle
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.site import TrueObject

LIMIT_S_PER_M2 = 2.0
TOLERANCE_M = 0.5


@dataclass(frozen=True, eq=False)
class Episode:
    """`cost_s` is the time taken or, if the answer is wrong or late, the whole limit.

    `correct` is None if nothing says which thing a photo shows.
    """

    result: Result
    correct: bool | None
    cost_s: float
    limit_s: float
    search: Search
    robot: SimulatedRobot
    planner: str

    @property
    def graph(self) -> SceneGraph:
        return self.robot.graph


def run_episode(
    target: str | Target,
    simulator: Simulator,
    look: Callable[[], LocalGraph],
    config: Config,
    on_step: Callable[[Step], None] = lambda step: None,
    memory: SceneGraph | None = None,
    vehicle: Vehicle | None = None,
    the_one: TrueObject | None = None,
) -> Episode:
    """With a `vehicle`, that is driven, and the simulator only holds the truth.

    `the_one` is the thing that the target's photos show.
    """
    settings = config.search
    if "time_limit_s" not in settings.model_fields_set:
        things = len(target.things) if isinstance(target, Target) else 1
        limit_s = LIMIT_S_PER_M2 * simulator.world.floor_area_m2 * things
        # The map shows a little less floor than there is, so "not found" comes just inside the limit.
        scored = {"time_limit_s": limit_s, "effort_s_per_m2": LIMIT_S_PER_M2}
        settings = settings.model_copy(update=scored | settings.model_dump(exclude_unset=True))
    fusion = Fusion(config.fusion)
    if memory:
        fusion.restore(memory)
    driven = vehicle or simulator
    robot = SimulatedRobot(driven, look, fusion)
    mapper = Mapper(lambda: driven.map) if driven.map.is_growing else None
    if isinstance(target, Target) and not mapper:
        target.check_room_in(robot.graph)
    search = Search(target, driven.map, simulator.profile, settings, mapper=mapper)
    result = search.run(robot, on_step)
    for find in search.finds:
        fusion.note_find(find)
    correct = None
    if the_one:
        correct = is_correct(result, [[the_one]]) and _is_nearest(the_one, result, simulator.truth)
    elif not search.target.shown:
        correct = is_correct(result, _instances(search.target, simulator, robot))
    return Episode(
        result,
        correct,
        settings.time_limit_s if correct is False else result.elapsed_s,
        settings.time_limit_s,
        search,
        robot,
        settings.planner,
    )


def is_correct(result: Result, instances: Sequence[Sequence[TrueObject]]) -> bool:
    """`instances` has, for each thing sought, the true objects that would do."""
    return result.outcome in ("found", "not_found") and all(
        any(gap_to_box_m(answer.position, t.position, t.size) <= TOLERANCE_M for t in fitting)
        if answer.position
        else not fitting
        for answer, fitting in zip(result.answers, instances, strict=True)
    )


def _is_nearest(the_one: TrueObject, result: Result, truth: Sequence[TrueObject]) -> bool:
    """A look-alike may stand within the tolerance."""
    position, alike = result.position, [thing for thing in truth if thing.label == the_one.label]
    return position is not None and the_one == min(alike, key=lambda t: math.dist(position, t.position))


def _instances(target: Target, simulator: Simulator, robot: SimulatedRobot) -> list[list[TrueObject]]:
    if all(thing.is_plain for thing in target.things):
        labels = [common_name(thing.label) for thing in target.things]
        fitting = [[t for t in simulator.truth if common_name(t.label) == label] for label in labels]
    else:
        named = [room for room in robot.graph.layer("room") if room.attributes.get("named_by") == "user"]
        truth = true_graph(simulator, named)
        fitting = [
            [TrueObject(node.label, node.position, node.size) for node in thing.description.nodes(truth)]
            for thing in target.things
        ]
    return [[t for t in some if target.allows(t.position)] for some in fitting]
