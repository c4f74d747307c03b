"""How a simulated robot gets the local graph at its present pose."""

from collections.abc import Callable

from sgg_ros.graph.local_graph import LocalGraph
from sgg_ros.perception import Perception
from sgg_ros.perception.settings import PerceptionSettings
from sgg_ros.simulation.oracle import Oracle
from sgg_ros.simulation.robot import Vehicle
from sgg_ros.simulation.simulator import Simulator


def looking(
    model: Perception | None,
    simulator: Simulator,
    seed: int,
    settings: PerceptionSettings,
    vehicle: Vehicle | None = None,
) -> Callable[[], LocalGraph]:
    """The model on the vehicle's frames or, without one, the oracle."""
    if model is None:
        return Oracle(simulator, seed, settings).local_graph
    return lambda: model.perceive((vehicle or simulator).frame())
