"""`sgg-ros eval fusion`: graphs of walks through generated homes, against the simulator's truth."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from sgg_ros.config import Config
from sgg_ros.evaluation.fusion.baseline import Baseline
from sgg_ros.evaluation.fusion.changes import corrections, rearranged
from sgg_ros.evaluation.fusion.drift import close_loop
from sgg_ros.evaluation.fusion.scores import Scores
from sgg_ros.evaluation.fusion.walk import clear_views, record_walk
from sgg_ros.fusion import Fusion
from sgg_ros.perception import Perception
from sgg_ros.simulation.homes import generate_home
from sgg_ros.simulation.simulator import Simulator


def evaluate_fusion(
    seeds: Iterable[int], perception: Perception | None, config: Config, changes: bool
) -> dict[str, Any]:
    """With the oracle if there is no `perception`. `changes` adds a second walk through each home."""
    methods, closures = defaultdict[str, Scores](Scores), defaultdict[str, Scores](Scores)
    followed, totals = defaultdict[str, list[bool]](list), Counter[str]()
    for seed in seeds:
        simulator = Simulator(generate_home(seed), config.robot)
        walk = record_walk(simulator, perception, seed, config.perception)
        totals.update(homes=1, frames=len(walk.views), objects=len(walk.counted))
        fusion, baseline = Fusion(config.fusion), Baseline()
        for name, method in ("default", fusion), ("baseline", baseline):
            for view in walk.views:
                method.update(view)
            methods[name].add(method.graph(), walk.truth, walk.counted)
        for name in "jump", "trajectory":
            closures[name].add(
                close_loop(walk, config.fusion, seed, name == "trajectory"), walk.truth, walk.counted
            )
        if changes:
            again = record_walk(
                Simulator(rearranged(simulator.world, seed), config.robot),
                perception,
                seed + 1,
                config.perception,
            )
            for change, outcomes in corrections(
                fusion, walk, again, clear_views(simulator, again.views)
            ).items():
                followed[change] += outcomes
    duplicates = methods["default"].duplicates
    return {
        **totals,
        "methods": {name: scores.summary() for name, scores in methods.items()},
        "loop_closure": {
            name: scores.summary() | {"new_duplicates": scores.duplicates - duplicates}
            for name, scores in closures.items()
        },
        "changes": {name: {"followed": sum(each), "of": len(each)} for name, each in followed.items()},
    }
