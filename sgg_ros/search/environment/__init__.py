"""What the robot knows of its surroundings: the map, what depth has shown, people."""

from sgg_ros.graph.view import View
from sgg_ros.search.environment.clearance import Clearance
from sgg_ros.search.environment.elevation_map import ElevationMap
from sgg_ros.search.environment.map_updates import MapFollower, MapSource, MapUpdate
from sgg_ros.search.environment.people import People
from sgg_ros.search.environment.place_grid import PlaceGrid
from sgg_ros.sensing.occupancy import OccupancyMap
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile


class Environment:
    """The models of the surroundings, kept on one map. Update it before anything that reads them."""

    def __init__(
        self, occupancy: OccupancyMap, profile: RobotProfile, people: People, source: MapSource | None = None
    ) -> None:
        self.profile, self.people, self.maps = profile, people, MapFollower(occupancy, source)
        self.places = PlaceGrid(self.maps.map)
        self.terrain, self.clearance = ElevationMap(self.places), Clearance(self.places, profile)

    def update(self, view: View, pose: Pose2D) -> None:
        self.maps.poll()
        self.people.update(view)
        self.terrain.update(view)
        self.clearance.update(view, pose.xy_m)

    def adopt_map(self) -> MapUpdate:
        """Move to the newest map. With the result, other per-cell layers move there too."""
        update = MapUpdate(self.places, PlaceGrid(self.maps.adopt()))
        self.places = update.places
        self.terrain.regrid(update)
        self.clearance.regrid(update)
        return update
