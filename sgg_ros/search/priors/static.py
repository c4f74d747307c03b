"""A baseline: things lie where the map suggests furniture, whatever the camera shows."""

from sgg_ros.arrays import Floats
from sgg_ros.graph.vocabulary import kind_of
from sgg_ros.search.priors import Prior

_FLOOR = 0.02  # the weight of a cell without furniture, against one with


class StaticPrior(Prior):
    """Weighs each cell by the chance of furniture that the lidar map gives it."""

    def weights(self) -> Floats:
        floor = 0.5 if kind_of(self.label).on_floor else _FLOOR
        return self.at_their_heights(self.places.furniture + floor)

    def reason(self, cell: int, layer: int) -> str:
        return "the map suggests furniture" if layer else super().reason(cell, layer)
