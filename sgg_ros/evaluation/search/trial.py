"""What every planner is given in one paired episode."""

from dataclasses import dataclass, field

from sgg_ros.arrays import Pixels
from sgg_ros.graph.scene_graph import SceneGraph
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile
from sgg_ros.simulation.simulator import Simulator
from sgg_ros.simulation.world import World


@dataclass(frozen=True)
class Trial:
    """`world` holds one instance of the label `target`, or in the suite `absent` none.

    `shortest_m` is the shortest drive from `start` to a clear view, and 0 if the target is absent. `in_sight`
    says whether the configured robot has such a view anywhere; if not, the drive is the default robot's.
    `memory` is the graph of an earlier tour, and `moved` whether the target was moved after it was placed.
    With a `photo`, the world may hold several instances, and only the first, which the photo shows, will do.
    """

    seed: int
    world_name: str
    world: World
    target: str
    start: Pose2D
    shortest_m: float
    memory: SceneGraph | None = None
    in_sight: bool = True
    moved: bool = False
    photo: Pixels | None = field(default=None, compare=False)

    def simulator(self, profile: RobotProfile) -> Simulator:
        """A fresh one, at the start. Those of one trial share the scene and the maps."""
        simulator = Simulator(self.world, profile)
        simulator.pose = self.start
        return simulator
