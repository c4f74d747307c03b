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
    """A world, a target and a start. The world holds one instance of the target, or in `absent` none."""

    seed: int
    world_name: str
    world: World
    target: str
    start: Pose2D
    shortest_m: float  # the shortest drive from `start` to a clear view; 0 if the target is absent
    memory: SceneGraph | None = None  # the graph of an earlier tour
    in_sight: bool = True  # whether this robot has such a view anywhere; if not, the drive is the default's
    moved: bool = False  # whether the target was moved after it was placed
    # With a photo, the world may hold several instances. Only the first, which the photo shows, will do.
    photo: Pixels | None = field(default=None, compare=False)

    def simulator(self, profile: RobotProfile) -> Simulator:
        """Return a fresh simulator at the start. Those of one trial share the scene and the maps."""
        simulator = Simulator(self.world, profile)
        simulator.pose = self.start
        return simulator
