"""A baseline: every cell of the floor plan is as likely as any other."""

import numpy as np

from sgg_ros.arrays import Floats
from sgg_ros.search.priors import Prior


class UniformPrior(Prior):
    """Weighs all cells alike."""

    def weights(self) -> Floats:
        return self.at_their_heights(np.ones(self.places.count))
